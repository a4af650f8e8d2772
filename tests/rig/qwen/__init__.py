from tests.rig.qwen.driver import Qwen

__all__ = ["Qwen"]
