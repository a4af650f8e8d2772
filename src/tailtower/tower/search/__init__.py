"""Finding text: in an index of what was said and run, or by a scan of the logs."""
