"""Sessions in a terminal: the table, the transcript, the status line and `top`."""
