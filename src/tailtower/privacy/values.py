"""Whether the value after a secret's name is the secret, or code or prose that only talks of one."""

from tailtower.privacy.looks import DIGIT, PIECE, is_jumble, is_mixed, is_placeholder, is_pointer, is_random
from tailtower.privacy.names import Claim
from tailtower.privacy.rule import lazy

PLAIN_WORDS = frozenset(
    b"""str string int integer bool boolean bytes any object text char varchar number float unknown never void
    list dict buffer optional required yes no on off enabled disabled default empty unset set hidden masked missing
    invalid expired incorrect wrong ok valid value val input data arg args self this new await async lambda
    function fn not if else return pass password passwd pwd pw secret token key auth credentials include
    omit same origin read write inherit bearer basic name type result response config options params env
    form body user username current old plain raw db admin test confirm encrypted stored generated entered
    temp get hash hashed other changed updated failed error the a an is of to for in be must should with or
    and your at use used that it will can from as when by was has are cannot no""".split()
)
ABOUT_SECRETS = frozenset(b"password passwords passwd passphrase token tokens secret key credentials".split())
NAME = lazy(rb"[&*!@:$]{0,2}[A-Za-z_][\w]*(?:(?:\??\.|->|::)[A-Za-z_#]\w*)*[?!]?")
EXPRESSION = lazy(rb"[&*!(\[{<]*(?:[A-Za-z_$][\w.:>?$-]*)?(?:[(\[{<][\w\s.,:()\[\]{}<>|'\"=*/+?&$\\-]*)?")
KEY = lazy(rb"(?=.*[A-Za-z\d]{8})[\w+/=.:~%|-]{16,}")
WORD = lazy(rb"[A-Za-z]\w{3,}")
TYPE_ENDINGS = (b"str", b"string", b"type", b"types", b"field", b"schema", b"hash", b"input", b"value")
VALIDATION = (b"required|", b"nullable|", b"sometimes|")
USAGE_WORDS = (b"flag", b"option", b"argument", b"parameter", b"instead")
LOOKUP = lazy(rb"(?![!&*]).*[(\[]|(?:process|settings|self)\.")
NUMBER = lazy(rb"\d+[.:/-][\d.:/-]+")
TYPE = lazy(rb"(?i:u?int|[uif]|float|bytes|sha|md|utf|base)\d{1,3}(?:_t|Array)?|[a-z]\d")
NUMBERED = lazy(rb"[A-Za-z_]+_\d{1,3}")
SYMBOL = lazy(rb"[!@#$%^&*+=?~]")
PUNCTUATION = lazy(rb"[{}\[\];,]")
AFTER_BRACKET = lazy(rb"\A[^\s.,]{0,30}[)\]][A-Za-z\d]")
CONSTANT = lazy(rb"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+")
NOT_ASCII_WORDS = lazy(rb"[\xe0-\xff]")


def is_secret_literal(claim: Claim, value: bytes) -> bool:
    """For a value that is known to be data, such as one in quotes."""
    value = value.strip()
    if len(value) < 3 or is_placeholder(value) or is_pointer(value):
        return False
    if claim is Claim.MAYBE:
        return KEY.fullmatch(value) is not None and is_random(value, 0.4)
    if b" " in value or NOT_ASCII_WORDS.search(value):
        return is_phrase(claim, value)
    if value.startswith(VALIDATION):
        return False
    if is_random(value) and (claim is Claim.PASSWORD or len(value) >= 16 or is_mixed(value)):
        return True
    parts = [part.lower() for part in PIECE.findall(value)]
    if not DIGIT.search(value) and (CONSTANT.fullmatch(value) or PLAIN_WORDS.issuperset(parts)):
        return False
    if claim is Claim.PASSWORD:
        return True
    if len(value) >= 10 and SYMBOL.search(value, 1) and is_jumble(value):
        return True
    if value.isdigit():
        return len(value) >= 6
    return (len(value) >= 6 and is_mixed(value) and not is_stock_name(claim, value)) or len(value) >= 24


def is_phrase(claim: Claim, value: bytes) -> bool:
    """Words can be a passphrase. They can also be the label of a form's field."""
    parts = value.split()
    if any(len(part) >= 8 and is_mixed(part) and is_random(part) for part in parts):
        return True
    if NOT_ASCII_WORDS.search(value):
        return claim is Claim.PASSWORD and len(parts) == 1 and is_mixed(value)
    spoken = {part.lower().strip(b".,:!?*") for part in parts}
    return (
        claim is Claim.PASSWORD and not spoken & ABOUT_SECRETS and len(spoken & PLAIN_WORDS) < 2 and b"{" not in value
    )


def is_code(value: bytes) -> bool:
    """A variable, a type or the start of an expression."""
    if TYPE.fullmatch(value) or NUMBERED.fullmatch(value):
        return True
    if NAME.fullmatch(value):
        if not DIGIT.search(value):
            return not is_random(value, 0.5)
        return (b"." in value or b"::" in value or b"->" in value or b"_" in value) and not is_random(value)
    opens = any(bracket in value for bracket in b"([{<")
    return opens and EXPRESSION.fullmatch(value) is not None and not is_password_like(value)


def is_stock_name(claim: Claim, value: bytes) -> bool:
    """A type or a numbered variable. `password_2` is one, but a person may well choose `dragon_77` as a password."""
    if NUMBERED.fullmatch(value):
        return claim is not Claim.PASSWORD or not PLAIN_WORDS.isdisjoint(value.lower().split(b"_"))
    return TYPE.fullmatch(value) is not None


def is_password_like(value: bytes) -> bool:
    # Code does not go on with a letter or a digit straight after a closing bracket.
    return AFTER_BRACKET.search(value) is not None or is_jumble(value)


def is_secret_word(claim: Claim, value: bytes, *, ends_line: bool, in_program: bool) -> bool:
    """For an unquoted value in what may be code, YAML, an INI file or prose. `in_program` says code is likely."""
    if not is_code(value):
        if claim is not Claim.PASSWORD and not ends_line and PUNCTUATION.search(value):
            return False
        return is_secret_literal(claim, value) and (ends_line or is_unusual(value))
    # `password: sunshine` is a setting; `password: hashed,` and `password = chosen_one` are not.
    if claim is not Claim.PASSWORD or not WORD.fullmatch(value) or is_stock_name(claim, value):
        return False
    if not ends_line:
        return is_random(value, 0.4) or value[-2:].isdigit()
    if is_placeholder(value):
        return False
    parts = [part.lower() for part in PIECE.findall(value)]
    if DIGIT.search(value) or len(parts) == 1 or is_random(value, 0.4):
        return parts[0] not in PLAIN_WORDS or len(parts) > 1
    return (
        not in_program and not PLAIN_WORDS.issuperset(parts) and parts[-1] not in TYPE_ENDINGS and not value.isupper()
    )


def is_unusual(value: bytes) -> bool:
    """Not something that a sentence would hold."""
    return len(value) >= 6 and bool(DIGIT.search(value) or SYMBOL.search(value[:-1]) or is_random(value))


def is_secret_setting(claim: Claim, value: bytes, *, in_usage: bool) -> bool:
    """After a flag or an environment variable a word is data, as if it stood in quotes. Help text looks the same."""
    if is_placeholder(value) or is_pointer(value):
        return False
    if in_usage and (value.startswith(b"-") or value in USAGE_WORDS or (value.isupper() and not is_mixed(value))):
        return False
    if is_code(value) and LOOKUP.match(value):
        return False
    if claim is Claim.TOKEN and len(value) >= (12 if in_usage else 8):
        return True
    return is_secret_literal(claim, value) or (claim is Claim.PASSWORD and not in_usage and value.islower())


def is_beyond_doubt(claim: Claim, value: bytes, *, told: bool) -> bool:
    """For a value that only stands near the name. `told` means that a sentence gives it in quotes."""
    if claim is Claim.PASSWORD and told:
        return True
    if b" " in value:
        return len(value) >= 32 and is_random(value, 0.6)
    if is_stock_name(claim, value):
        return False
    if claim is Claim.PASSWORD:
        return is_unusual(value) and not NUMBER.fullmatch(value)
    return len(value) >= 12 and is_random(value, 0.36 if is_mixed(value) else 0.5)


def repeats_name(name: str, value: bytes) -> bool:
    """As a constant does that names a route or a field: `RESET_PASSWORD = "auth/reset-password"`."""
    own, said = ({word.lower() for word in PIECE.findall(text)} for text in (name.encode(), value))
    return len(own) > 1 and (own == said or (own < said and b"/" in value and not is_mixed(value)))
