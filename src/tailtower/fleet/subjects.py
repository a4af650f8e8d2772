"""The names on NATS. Each holds its sender's name at a fixed place, which is what the server's permissions bind."""

BUCKET = "tailtower"
# The only keys that every member may write stand under this word, which is no member's name.
LEASES = "_lease"


def beat_key(member: str) -> str:
    return f"{member}.beat"


def clock_key(member: str) -> str:
    return f"{member}.clock"


def session_key(member: str, slot: int) -> str:
    return f"{member}.session.{slot}"


def wish_key(member: str, lease: str) -> str:
    """It says that the member is set up for that bot or push address."""
    return f"{member}.wish.{lease}"


def lease_key(lease: str) -> str:
    return f"{LEASES}.{lease}"


def ask(sender: str, target: str) -> str:
    return f"tailtower.ask.{sender}.{target}"


def answer(sender: str, asker: str, run: str, call: str) -> str:
    return f"tailtower.answer.{sender}.{asker}.{run}.{call}"


def inbox(member: str) -> str:
    """For the answers of JetStream itself."""
    return f"_INBOX.{member}"


def sender_of(subject: str) -> str:
    return subject.split(".")[2]
