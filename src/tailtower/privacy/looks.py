"""Judgements about a value alone: is it random, a placeholder, or code?"""

import re
from functools import cache
from itertools import pairwise, product
from string import ascii_letters, digits, punctuation

from tailtower.privacy.rule import lazy

# Enough of a value to judge it by. It keeps the cost of a judgement constant.
SAMPLE = 256

PIECE = lazy(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
HEX = lazy(rb"[0-9a-f]{16}|[0-9A-F]{16}|(?i:-[0-9a-f]{4}-[0-9a-f]{12})")
# Each letter, then those that often follow it: the 300 commonest pairs in the words of Python's standard library.
FOLLOWERS = b"""
    abcdfgiklmnprstuvwxy baceijlorsuy cacehiklorstuy dadeilorsuy eabcdefgilmnopqrstvwxy faefilorstuy gaeghilnorsu
    haeiortu iabcdefgklmnoprstvxz jeou kaeilnsw ladefilopstuy mabeimopsu nacdefgiklnopstuvy oabcdefgiklmnoprstuvw
    padeiloprstuy qu rabcdefgiklmnoprstuvwy sacefghiklmnopstuwy tacdefhilmoprstuwy uabcdefgilmnoprst vaeio
    waehinors xaceipt yinopst ze
"""
# The same for signs, in real code. Here `a` is any letter and `0` any digit.
SIGN_FOLLOWERS = rb"""
    !a ""$),.:;]a{}0 #a $a{( %a( &&a '(),.:\]_a0 (!"$'()*0?[\_`a{ )"'(),.:;?\]`{} *)*a +)a0 ,a0" --0>a ."._a0 //a0
    0"'),-.:;]_/ :/:`a0" ;a <a/ ="'0=>[a >";a{ ?:a. @a ["'0]a \a" ]()+,.:;[] _(0_a `$),-.`a a"'(),-./:;<=>[]_`}
    {"$a{}. |a| }"),;`}
"""
KINDS = bytes.maketrans((ascii_letters + digits).encode(), b"a" * 52 + b"0" * 10)
USUAL_WITH_SIGNS = frozenset((group[0], second) for group in SIGN_FOLLOWERS.split() for second in group[1:])
LONG_RUN = lazy(rb"[A-Za-z0-9]{16}")
DIGIT = lazy(rb"\d")
LETTER = lazy(rb"[A-Za-z]")
PLACEHOLDER = lazy(
    rb"""
      \$\{\{.* | \$\{[\w.\[\]'" -]*(?:[:?(][^-].*|\}.*)? | \$\([\w./-]+(?:[ )].*)? | \$env:\w+ | \$\d
    | \$(?:[A-Z_]+\d{0,2}|[a-z_]+\d?|[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})+|[A-Z][A-Z\d]*_[A-Z\d_]+)(?:(?:->|[\[/.]).*)?
    | [\w\ -]*(?:\{\{\ ?[\w.$]+[\ }|(:].*|\$\{[\w.]+\}.*) | \{%.* | <%.*
    | [#]?\{[\w.\[\]'"()!:\ ]*\}
    | (?:%(?:\(\w+\))?[sdrvq]:?)+ | [#][0-9A-Fa-f]{6} | %\w+% | \\\(\w+\)
    | </?[A-Za-z|][A-Za-z|_\ ./-]*>? | \[[A-Za-z_\ ]*\] | \((?:sensitive|known|none|null|hidden|not\ |empty|opt).*
    | (?:[A-Za-z]{2,8}[_-]){0,3}(?:[*xX._#?-]|\xe2\x80[\xa2\xa6]|\xe2\x96\x93)+
    | (?i:(?:[a-z]{2,4}[_-])?(?:your|insert|enter|replace|paste|put|add)[_\ -][a-z_\ -]+ | [a-z_-]+[_-]here
         | redacted | placeholder | todo | tbd | n/a | none | null | nil | undefined | true | false)
    """,
    re.VERBOSE,
)
# Where a secret is kept, or which release of a package with "token" in its name is wanted.
POINTER = lazy(
    rb"""
      (?:~|\.\.?)?(?:/\.?[A-Za-z_][\w.-]*)+/? | [A-Za-z]:\\.*
    | [\w./-]+\.(?:pem|key|json|txt|crt|p12|ya?ml|[jt]sx?|py|html)
    | (?:https?|op|vault|file)://.* | arn:aws.* | (?:workspace|npm|file|link):.* | id=[\w-]+(?:,(?:src|source|env)=.*)?
    | [~^<>=v\ ]*\d{1,4}(?:\.[\dx*]{1,6})+(?:[-+\ ,].*)? | [~^]\d+
    """,
    re.VERBOSE,
)


@cache
def pair_oddness() -> dict[tuple[int, int], float]:
    """For each two letters or digits: 0 if words often have them side by side, else 1."""
    alphabet = (ascii_letters + digits).encode()
    odd = dict.fromkeys(product(alphabet, alphabet), 1.0)
    for group in FOLLOWERS.split():
        small, large = group, group.upper()
        for firsts, seconds in ((small, small), (large, small), (large, large)):
            odd.update(dict.fromkeys(product(firsts[:1], seconds[1:]), 0.0))
    return odd | dict.fromkeys(product(digits.encode(), digits.encode()), 0.25)


def is_random(value: bytes, least: float = 0.36) -> bool:
    """By the share of odd pairs: about 0.1 in a name, 0.55 in random small letters and 0.75 in base64."""
    sample = value[:SAMPLE]
    pairs = [odd for odd in map(pair_oddness().get, pairwise(sample)) if odd is not None]
    return len(pairs) >= 7 and (sum(pairs) >= least * len(pairs) or HEX.search(sample) is not None)


def is_jumble(value: bytes) -> bool:
    """A generated password. Its brackets and signs can make it look like code, but its letters spell nothing."""
    letters = value[:SAMPLE].translate(None, punctuation.encode())
    return not letters.islower() and not letters.isupper() and is_random(letters, 0.55)


def is_scramble(value: bytes, least: float = 0.4) -> bool:
    """A generated password that is full of signs: neither they nor its letters stand side by side as in code."""
    odd = pair_oddness()
    pairs = zip(pairwise(value), pairwise(value.translate(KINDS)), strict=True)
    oddness = sum(odd.get(pair, kinds not in USUAL_WITH_SIGNS) for pair, kinds in pairs)
    return len(value) >= 8 and oddness >= least * (len(value) - 1)


def is_keylike(value: bytes) -> bool:
    return LONG_RUN.search(value, 0, SAMPLE) is not None or is_random(value)


def is_mixed(value: bytes) -> bool:
    return DIGIT.search(value, 0, SAMPLE) is not None and LETTER.search(value, 0, SAMPLE) is not None


def is_placeholder(value: bytes) -> bool:
    return len(value) <= SAMPLE and PLACEHOLDER.fullmatch(value) is not None and not is_jumble(value)


def is_pointer(value: bytes) -> bool:
    if POINTER.fullmatch(value[:SAMPLE]) is None:
        return False
    # One base64 key in 64 starts with a slash.
    return not (value.startswith(b"/") and is_random(value, 0.5))


def is_real(data: bytes, start: int, end: int) -> bool:
    """A check for rules whose surroundings already say that a secret stands here."""
    return not is_placeholder(data[start:end].strip(b"\"'\\"))
