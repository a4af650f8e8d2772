"""What a child is told of this process's environment. The rest may hold other vendors' keys."""

import os
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

BASIC = (
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "COLORTERM", "LANG", "LANGUAGE", "LC_*", "TZ", "TMPDIR",
    "XDG_*", "DO_NOT_TRACK",
    "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERNAME", "USERPROFILE", "HOMEDRIVE",
    "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES*", "PSMODULEPATH", "PROCESSOR_ARCHITECTURE",
    "NoDefaultCurrentDirectoryInExePath",
)  # fmt: skip
NETWORK = (
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "NODE_USE_ENV_PROXY",
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA", "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE", "GIT_SSL_CAINFO",
)  # fmt: skip
_OWN = "TAILTOWER_"


def child_environment(passed: Iterable[str] = (), fixed: Mapping[str, str] | None = None) -> dict[str, str]:
    """The basics, the variables that `passed` names (`*` is a wildcard), then `fixed`. Never tailtower's own."""
    patterns = [pattern.upper() for pattern in (*BASIC, *NETWORK, *passed)]
    kept = {name: value for name, value in os.environ.items() if any(fnmatchcase(name.upper(), p) for p in patterns)}
    return {name: value for name, value in {**kept, **(fixed or {})}.items() if not name.upper().startswith(_OWN)}
