from tests.rig.dsh.driver import Dsh, DshWeb

__all__ = ["Dsh", "DshWeb"]
