"""Pure folds: events and signals in; totals, state and the status line out."""
