"""Watches logs, reads them, folds and stores what they say, and answers for all sessions."""
