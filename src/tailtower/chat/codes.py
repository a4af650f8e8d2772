"""Short random codes that a person types on a phone."""

import secrets

# Without the signs that look like others. With no vowels, no word is a code.
ALPHABET = "23456789bcdfghjkmnpqrstvwxz"
REQUEST_LENGTH = 6
PAIRING_LENGTH = 10


def new_code(length: int = REQUEST_LENGTH) -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(length))


def as_code(typed: str) -> str:
    return typed.strip("`*.。 ").replace("-", "").lower()


def could_be_code(typed: str) -> bool:
    return len(code := as_code(typed)) == REQUEST_LENGTH and set(code) <= set(ALPHABET)
