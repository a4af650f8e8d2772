"""The gate, the audit log, and the drivers that steer agents."""
