"""tail -f and a control tower for AI coding agents."""

__version__ = "0.1.0"
