"""Real agents, a scripted model and a real tailtower server that watches them. See docs/testing.md."""
