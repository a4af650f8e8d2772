"""Sessions that an agent's own daemon runs."""
