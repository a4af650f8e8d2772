"""Requests that an agent's hook hands over."""
