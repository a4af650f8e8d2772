"""What was spent: bringing the ledger up to date, pricing it, and reporting on it."""
