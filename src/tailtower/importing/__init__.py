"""Brings over the set-up of agenttail or agent-connect: `setups.find_setups`, then `merge.import_setups`."""
