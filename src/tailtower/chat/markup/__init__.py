"""From a message's structure to a platform's markup. No markup that comes in is passed on: all is written anew."""
