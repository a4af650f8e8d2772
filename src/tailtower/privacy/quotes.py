"""A quote inside a secret does not end it."""

from tailtower.privacy.rule import Finder, lazy

# How far past its first part a secret is followed, which keeps time linear.
REACH = 400
# A shell's two ways to write a quote inside single quotes, at any depth of JSON escaping.
SPLICE = lazy(rb"""(?:'\\+''|'\\*"'\\*"')[^'\n]*""")
ESCAPED = lazy(rb'(?:\\"[^"\\\n]*)+(?=")')
# Quotes and more of the same word, unless they close a string that the whole command stands in.
GLUED = lazy(rb"""[\\"']*["'](?![,:][\s"'\\{\[]|[)\]}]+(?!\w)|[;|&<>`]|[,:.](?!\S))[^\s"'\\]+""")


def over_splices(find: Finder) -> Finder:
    """For a value in single quotes that may be a shell's."""
    return lambda data: ((start, _spliced_end(data, start, end)) for start, end in find(data))


def whole_words(find: Finder) -> Finder:
    """For a command's argument, which goes on until a space outside quotes."""
    return lambda data: ((start, _word_end(data, start, end)) for start, end in find(data))


def _spliced_end(data: bytes, start: int, end: int) -> int:
    reach = end + REACH
    while data.endswith(b"'", 0, start) and (more := SPLICE.match(data, end, reach)):
        end = more.end()
    return end


def _word_end(data: bytes, start: int, end: int) -> int:
    reach, end = end + REACH, _spliced_end(data, start, end)
    in_plain_quotes = data.endswith(b'"', 0, start) and not data.endswith(b'\\"', 0, start)
    if in_plain_quotes and (more := ESCAPED.match(data, end, reach)):
        end = more.end()
    while more := GLUED.match(data, end, reach):
        end = more.end()
    return end
