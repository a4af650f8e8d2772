"""Making a fleet, and joining one."""
