"""The transcript of `user` and `assistant` lines that several agents write. Each subclasses its decoder."""
