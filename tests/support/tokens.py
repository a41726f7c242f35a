"""A tokenizer for the loopback server that is as costly as the costliest real ones."""

import re

_TOKEN = re.compile(r" ?[A-Za-z][a-z]{0,3}|.", re.DOTALL)


def dense_tokens(text: str) -> int:
    """A token for each digit, mark or kana, for up to four letters of a word, and for each byte of other scripts."""
    tokens = _TOKEN.findall(text)
    return sum(1 if token.isascii() or "\u3041" <= token <= "\u30ff" else len(token.encode()) for token in tokens)
