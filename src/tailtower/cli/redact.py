"""`tailtower redact`: the privacy door as a filter."""

import codecs
import os
import sys
import time
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread

from tailtower.model.errors import TailtowerError
from tailtower.model.text import PrivacyLevel

READ_SIZE = 65_536
# How long lines that may open an environment dump wait for the rest of it.
LINGER_SECONDS = 0.25
# What Windows PowerShell puts at the start of a redirected output, as the decoder below gives it.
UTF16_MARKS = ("\udcff\udcfe", "\udcfe\udcff")


def redact(*, level: PrivacyLevel = "stream") -> None:
    """Copy standard input to standard output, with secrets masked.

    Parameters
    ----------
    level
        `stream` also masks names, addresses and ids; `secrets` masks secrets only.
    """
    from tailtower.config.file import load_config
    from tailtower.config.folders import read_token_path
    from tailtower.config.secrets import secret_values
    from tailtower.privacy.door import Door, DoorShutError
    from tailtower.privacy.pipe import PipeMasker

    config = load_config()
    secrets = secret_values(config)
    with suppress(FileNotFoundError):
        secrets.append(read_token_path().read_text(encoding="utf-8").strip())
    door = Door(level, config.privacy, secrets)
    if door.problem and level != "off":
        raise DoorShutError(door.problem)

    pipe = PipeMasker(door.mask)
    reads: Queue[str | OSError | None] = Queue(maxsize=4)
    # A thread, because Windows cannot wait on a pipe with a timeout.
    Thread(target=read_into, args=(reads,), daemon=True).start()
    deadline: float | None = None
    at_start = True
    while True:
        with suppress(Empty):
            piece = reads.get(timeout=None if deadline is None else max(0, deadline - time.monotonic()))
            if isinstance(piece, OSError):
                raise TailtowerError(f"Cannot read standard input: {piece.strerror}.")
            if piece and at_start and piece.startswith(UTF16_MARKS) and "\0" in piece:
                raise TailtowerError("The input is UTF-16, in which secrets would be missed. Convert it to UTF-8.")
            at_start = False
            if piece is None:
                break
            pipe.add(piece)
        deadline = deadline or time.monotonic() + LINGER_SECONDS
        if not pipe.undecided or time.monotonic() >= deadline:
            write(pipe.release())
            deadline = None
    write(pipe.release(final=True))


def read_into(reads: "Queue[str | OSError | None]") -> None:
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    try:
        # Not through sys.stdin: a thread that holds its lock makes the interpreter abort on exit.
        while data := os.read(0, READ_SIZE):
            reads.put(decoder.decode(data))
    except OSError as error:
        reads.put(error)
    reads.put(decoder.decode(b"", final=True))
    reads.put(None)


def write(text: str) -> None:
    sys.stdout.buffer.write(text.encode("utf-8", "surrogateescape"))
    sys.stdout.buffer.flush()
