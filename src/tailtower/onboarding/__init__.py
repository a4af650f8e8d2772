"""`tailtower init` on a terminal: the steps from nothing to a message on the phone."""
