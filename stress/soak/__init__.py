"""A real server under load and faults, checked against what its logs' writers know. See docs/stress.md."""
