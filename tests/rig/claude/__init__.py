from tests.rig.claude.driver import Claude, ClaudePrint

__all__ = ["Claude", "ClaudePrint"]
