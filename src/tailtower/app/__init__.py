"""Wiring: starting a server, and finding one that runs."""
