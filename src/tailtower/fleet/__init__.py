"""`Sessions` and `Actions` for many machines, around the local ones. NATS carries all that travels."""
