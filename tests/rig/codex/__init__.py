from tests.rig.codex.driver import Codex, CodexExec

__all__ = ["Codex", "CodexExec"]
