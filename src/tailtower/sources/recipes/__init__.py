"""One kind of recipe for each way of steering. An agent's own lies in its package, under the same module name."""
