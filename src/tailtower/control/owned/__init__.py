"""Sessions that the server starts and owns, over ACP."""
