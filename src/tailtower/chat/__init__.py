"""Agents in a phone chat. It sees them only through the two protocols."""
