"""dsh's three permission settings and its plan switch, as one mode and tier."""

from msgspec import Struct

from tailtower.model.events import Tier
from tailtower.sources.dsh.records import Setting

FULL_ACCESS = "danger-full-access"
PRESETS = {
    "workspace-write": ("workspace-write", "ask"),
    "read-only": ("read-only", "ask"),
    FULL_ACCESS: (FULL_ACCESS, "never"),
    "auto": (FULL_ACCESS, "ask"),
}
_POLICY_TIERS: dict[str | None, Tier] = {"ask": "asks", "never": "refuses"}


class Permissions(Struct, omit_defaults=True):
    preset: str | None = None
    sandbox: str | None = None
    policy: str | None = None
    planning: bool = False

    def apply(self, setting: Setting) -> None:
        # A preset's parts follow as events of their own. Taking them at once shows no halfway state as bypass.
        if setting.preset in PRESETS:
            self.sandbox, self.policy = PRESETS[setting.preset]
        self.preset = setting.preset or self.preset
        self.sandbox = setting.mode or self.sandbox
        self.policy = setting.policy or self.policy
        self.planning = self.planning if setting.active is None else setting.active

    def mode(self) -> str | None:
        return "plan" if self.planning else self.preset or self.sandbox

    def tier(self) -> Tier | None:
        if self.planning:
            return "plan"
        if self.sandbox == FULL_ACCESS:
            return "reviewer" if self.preset == "auto" and self.policy != "never" else "bypass"
        # `never` rejects what would have been asked; it bypasses nothing.
        return _POLICY_TIERS.get(self.policy) if self.sandbox in PRESETS else None
