"""Starting at login. The system runs the keeper, and the keeper runs the server."""
