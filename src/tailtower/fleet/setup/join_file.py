"""What a machine needs to join: where the server is, whom to trust, and who it is. It can say nothing else."""

import tomllib
from pathlib import Path

import msgspec
import tomlkit
from msgspec import Struct, structs

from tailtower.config.members import member_name
from tailtower.fleet.address import parse_address
from tailtower.fleet.setup.certificates import holder_of
from tailtower.model.errors import TailtowerError

MAX_BYTES = 64_000


class JoinFile(Struct, forbid_unknown_fields=True):
    """`identity` is the member's certificate and key."""

    name: str
    url: str
    authority: str
    identity: str

    def as_bytes(self) -> bytes:
        fields = {key: tomlkit.string(text, multiline="\n" in text) for key, text in structs.asdict(self).items()}
        head = f"# For `tailtower fleet join`. Whoever has this file can act as {self.name}.\n"
        return (head + tomlkit.dumps(fields)).encode()


def read_join_file(path: Path) -> JoinFile:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TailtowerError(f"{path} cannot be read: {error.strerror}") from None
    try:
        # tomllib's time grows with the square of a dotted key's length.
        if len(data) > MAX_BYTES or data.count(b".") > 200:
            raise ValueError
        found = msgspec.convert(tomllib.loads(data.decode("utf-8-sig")), JoinFile)
    except (ValueError, RecursionError):
        raise TailtowerError(f"{path} is not a join file as `tailtower fleet init` writes them") from None
    try:
        name = holder_of(found.identity, found.authority)
        parse_address(found.url)
    except (ValueError, TailtowerError):
        raise TailtowerError(f"{path} is damaged: copy it again") from None
    if name != member_name(found.name):
        raise TailtowerError(f"{path} has been given another name than its certificate's: ask for a new join file")
    return structs.replace(found, name=name)
