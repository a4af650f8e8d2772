from tests.rig.opencode.driver import OpenCode

__all__ = ["OpenCode"]
