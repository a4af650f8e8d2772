"""The rules, as data, and which of them apply at each level."""

from collections.abc import Sequence

from tailtower.config.schema import Privacy
from tailtower.model.fleet import NO_NAMES, MachineNames
from tailtower.model.text import PrivacyLevel
from tailtower.privacy.rule import Rule
from tailtower.privacy.rules import personal
from tailtower.privacy.rules.blocks import BLOCKS
from tailtower.privacy.rules.commands import COMMANDS
from tailtower.privacy.rules.credentials import CREDENTIALS
from tailtower.privacy.rules.identity import IDENTITY
from tailtower.privacy.rules.keys import KEYS
from tailtower.privacy.rules.nearby import NEARBY
from tailtower.privacy.rules.network import NETWORK
from tailtower.privacy.rules.vendors import VENDORS

SECRET_RULES = (*VENDORS, *CREDENTIALS, *COMMANDS, *KEYS, *NEARBY, *BLOCKS)
STREAM_RULES = (*IDENTITY, *NETWORK)


def rules_for(
    level: PrivacyLevel,
    settings: Privacy,
    secrets: Sequence[str],
    others: MachineNames = NO_NAMES,
    outward: bool = False,
) -> list[Rule]:
    known = [secret for secret in secrets if len(secret) >= personal.SHORTEST_SECRET]
    rules = [*SECRET_RULES, *personal.exact_rules([*known, *settings.literals])]
    if level == "stream":
        rules += STREAM_RULES
        users, hosts = personal.machine_names()
        rules += personal.machine_rules(users | others.users, hosts | others.hosts)
    if level == "stream" or outward:
        rules += personal.folder_rules(settings.private_folders)
    return rules
