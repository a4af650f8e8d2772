"""The bridge to cc-connect, which speaks to the platforms that have no channel of their own."""

# The server's address and secret, for cc-connect and so for `tailtower acp`. No agent gets a TAILTOWER_ variable.
VARIABLE = "TAILTOWER_BRIDGE"
