from tests.rig.gemini.driver import Gemini

__all__ = ["Gemini"]
