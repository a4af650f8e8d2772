"""One package for each agent: where its files are, what its records mean, and its signals."""
