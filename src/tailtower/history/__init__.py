"""What can be made of a session's events alone: its edits, its turns, an export. And a usage report as CSV."""
