"""Every feature through each interface, on one history."""
