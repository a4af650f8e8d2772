"""Locks that all of this user's tailtower processes share. The system frees one if its holder dies."""

from filelock import FileLock

from tailtower.config.folders import data_dir, private_dir


def run_lock(name: str) -> FileLock:
    return FileLock(private_dir(data_dir() / "run") / f"{name}.lock", mode=0o600)
