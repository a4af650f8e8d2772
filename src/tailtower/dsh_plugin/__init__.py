"""The pill in dsh's session header: its JavaScript in `bundle`, its installer, and the feed that it reads."""
