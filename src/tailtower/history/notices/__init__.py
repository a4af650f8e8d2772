"""What a person should be told, and when. It does no I/O and reads no clock."""
