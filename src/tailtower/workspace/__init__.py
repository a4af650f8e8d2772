"""Facts about the folders that agents work in."""
