"""Knowing a process again, and ending it."""
