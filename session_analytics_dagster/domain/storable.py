"""Text that every supported database accepts."""


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and no driver takes a lone surrogate. The length stays the same."""
    if not text.isascii():
        text = text.encode("utf-8", "replace").decode()
    return text.replace("\0", "\ufffd")
