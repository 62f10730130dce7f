"""Finds credentials in text and masks them."""

import re
import string
from collections.abc import Iterator

from msgspec import Struct

SECRET_MARKER = "[secret redacted]"
# No rule needs to see further than this past the start of a secret to recognise it.
LOOKAHEAD_CHARS = 512

_TOKEN_ALPHABET = (string.ascii_letters + string.digits + "_+/.:=-").encode()
_TOKEN_SHAPE = bytes(ord("x") if byte in _TOKEN_ALPHABET else ord(" ") for byte in range(256))
# Tokens are looked for only in runs of 16 or more such characters.
_LONG_RUN = re.compile(b"x" * 16 + b"x*")
_SHORTEST_UNLABELLED = 32
_LONGEST_LABEL = 32
_UNLABELLED = re.compile(r"(?<![\w+/-])[\w+/-]{32,}+={0,2}", re.ASCII)
# Forty digits are a commit id. One that is part of a path, or is called a digest, is no key either.
_HEXADECIMAL = re.compile(r"(?<![^\W_])(?<!/)(?<!sha256:)(?:0x)?(?!\w{40}\b)[0-9a-fA-F]{32,}+(?![\w/]|\.\w)", re.ASCII)
_CLASS_CHANGE = re.compile(r"[a-z](?=[A-Z0-9])|[0-9](?=[A-Za-z])|[A-Z](?=[0-9])")
# Random base62 changes class at about 0.44 of its characters, camel case and paths at under 0.2.
_RANDOM_CHANGE_RATE = 0.27


class ContextRule(Struct, forbid_unknown_fields=True):
    """A secret known by its surroundings. The last group that matched is masked."""

    # Lower case. The pattern runs only on text that holds one of them.
    hints: list[str]
    pattern: str
    # Otherwise the pattern sees the text in lower case, which is faster than ignoring case.
    match_case: bool = False


class SecretRules(Struct, forbid_unknown_fields=True):
    tokens: dict[str, str]
    contexts: dict[str, ContextRule]
    # What stands where a secret could, but is a type, a variable or a plain word.
    placeholder: str


class SecretMasker:
    def __init__(self, rules: SecretRules) -> None:
        self._tokens = re.compile("|".join(rules.tokens.values()), re.ASCII)
        self._placeholder = re.compile(rules.placeholder)
        self._contexts = {
            name: (re.compile(rule.pattern, re.ASCII), rule.match_case) for name, rule in rules.contexts.items()
        }
        self._rules_by_hint: dict[str, list[str]] = {}
        for name, rule in rules.contexts.items():
            for hint in rule.hints:
                self._rules_by_hint.setdefault(hint, []).append(name)

    def mask(self, text: str) -> str:
        # Every rule sees the original text, so that one rule's marker cannot hide a secret from another.
        pieces: list[str] = []
        position = 0
        for start, end in sorted(self._spans(text)):
            if start > position or not pieces:
                pieces += text[position:start], SECRET_MARKER
            position = max(position, end)
        return "".join(pieces) + text[position:]

    def _spans(self, text: str) -> list[tuple[int, int]]:
        # One character for one, so that positions carry over to the text.
        plain = text.encode("ascii", "replace")
        spans = []
        for run in _LONG_RUN.finditer(plain.translate(_TOKEN_SHAPE)):
            start, end = run.span()
            spans += [match.span() for match in self._tokens.finditer(text, start, end)]
            if end - start >= _SHORTEST_UNLABELLED:
                spans += [match.span() for match in _UNLABELLED.finditer(text, start, end) if _looks_random(match[0])]
                spans += [match.span() for match in _HEXADECIMAL.finditer(text, start, end)]
        lowered = plain.lower().decode()
        for name in {name for hint, names in self._rules_by_hint.items() if hint in lowered for name in names}:
            pattern, match_case = self._contexts[name]
            spans += self._context_spans(pattern, text if match_case else lowered, text)
        return spans

    def _context_spans(self, pattern: re.Pattern[str], searched: str, text: str) -> Iterator[tuple[int, int]]:
        position = 0
        while match := pattern.search(searched, position):
            start, end = match.span(match.lastindex or 0)
            if not text.startswith(SECRET_MARKER, start) and not self._placeholder.fullmatch(text, start, end):
                yield start, end
            # A value can end in the next secret's label, as in `secrets: {"password": "…"}`.
            position = max(start, end - _LONGEST_LABEL) if match.lastindex else end


def _looks_random(word: str) -> bool:
    """Single-case runs are left alone: they are commit ids, checksums and UUIDs far more often than secrets."""
    if word.islower() or word.isupper():
        return False
    return len(_CLASS_CHANGE.findall(word)) >= _RANDOM_CHANGE_RATE * len(word)
