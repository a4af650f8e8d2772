"""Tells people, unasked, of what needs them or has ended."""
