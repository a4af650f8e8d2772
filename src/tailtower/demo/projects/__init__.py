"""The files that the made-up agents find in their workspaces."""
