"""SQLite: a cache that can be deleted at any time, and the user's durable data."""
