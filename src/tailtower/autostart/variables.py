"""Which of this shell's variables the service keeps. No secret is among them."""

import os
from fnmatch import fnmatchcase

from tailtower.config.environment import PREFIX, variables
from tailtower.config.file import load_config, read_text, table_of
from tailtower.config.folders import config_dir, config_path
from tailtower.config.keys import is_table, resolve
from tailtower.config.schema import Privacy
from tailtower.config.secrets import URL_LOGIN, masked, secret_values
from tailtower.control.environment import NETWORK
from tailtower.control.owned.agents import agents_of
from tailtower.privacy.door import Door
from tailtower.sources.source import Surroundings
from tailtower.tower.catalog import Catalog

FOLDERS = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "TMUX_TMPDIR")
KEPT = ("PATH", "PATHEXT", "LANG", "LANGUAGE", "LC_*", "TZ", "XDG_*_DIRS", "DO_NOT_TRACK", *NETWORK, f"{PREFIX}*")


def chosen_variables() -> tuple[dict[str, str | None], list[str]]:
    """Those to keep, and the names of those that a server started from this shell would have had besides."""
    config, path = load_config(), config_path()
    catalog = Catalog(Surroundings.real(), config.sources, config.agents)
    agents = agents_of(catalog.sources, config.agents).values()
    for_agents = [name for agent in agents for name in (*agent.recipe.variables, *agent.settings.pass_env)]
    settings = {name: key for key, name in variables(table_of(read_text(path) or "", path)).items()}
    door = Door("secrets", Privacy(), secret_values(config))

    def is_safe(name: str, value: str) -> bool:
        if not name.startswith(PREFIX):
            return not (name.upper().endswith("_PROXY") and URL_LOGIN.match(value))
        if name not in settings:
            return False
        key, hint = resolve(settings[name])
        # The privacy rules name what is to be hidden, and without them it would show.
        return key[0] == "privacy" or (not is_table(hint) and masked(hint, value) == value == door.mask(value))

    kept = {name: os.environ.get(name) for name in (*FOLDERS, *catalog.folder_variables())}
    kept |= {name: value for name, value in os.environ.items() if _is_in(name, KEPT) and is_safe(name, value)}
    kept["TAILTOWER_CONFIG_DIR"] = str(config_dir())
    # In the shell of a project or an agent, this names the port of something else.
    kept["PORT"] = None
    wanted = (name for name, value in os.environ.items() if value and _is_in(name, (*KEPT, *for_agents, "PORT")))
    return dict(sorted(kept.items())), sorted(name for name in wanted if kept.get(name) is None)


def _is_in(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name.upper(), pattern.upper()) for pattern in patterns)
