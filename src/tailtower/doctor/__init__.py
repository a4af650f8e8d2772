"""Checks of the set-up, and the evidence behind a session's state."""
