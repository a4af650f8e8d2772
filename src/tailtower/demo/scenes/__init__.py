"""One made-up agent a module."""
