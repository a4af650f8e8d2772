"""Namespaces of the soak's own, so that no fault reaches the machine and the server sees none of its processes."""

import os
import shutil
import subprocess
import sys

UNSHARE = ("unshare", "--map-root-user", "--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc")
PREPARE = "ip link set lo up && mount -t tmpfs shm /dev/shm"
OUTSIDE = "SOAK_OUTER_NAMESPACES"


def enter_namespaces() -> bool:
    """Starts this command again inside them. False if the system refuses."""
    own = [os.readlink(f"/proc/self/ns/{kind}") for kind in ("user", "mnt")]
    if outer := os.environ.get(OUTSIDE):
        return os.getpid() == 1 and set(own).isdisjoint(outer.split())
    if shutil.which("unshare") and not subprocess.run([*UNSHARE, "sh", "-c", PREPARE], check=False).returncode:
        command = [*UNSHARE, "sh", "-c", f'{PREPARE} && exec "$@"', "soak", sys.executable, *sys.orig_argv[1:]]
        os.execvpe("unshare", command, os.environ | {OUTSIDE: " ".join(own)})
    return False
