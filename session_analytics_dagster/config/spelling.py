"""Help with a mistyped name."""

from collections.abc import Collection


def closest(name: str, known: Collection[str], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    by_folded_name = {candidate.casefold(): candidate for candidate in known}
    matches = get_close_matches(name.casefold(), by_folded_name, n=1, cutoff=cutoff)
    return by_folded_name[matches[0]] if matches else None


def suggestion(name: str, known: Collection[str]) -> str:
    guess = closest(name, known)
    return f"Did you mean {guess}?" if guess else f"Use one of: {', '.join(known)}"
