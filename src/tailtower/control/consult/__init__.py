"""Read-only consultations."""
