"""Made-up agents, which write real-format logs."""
