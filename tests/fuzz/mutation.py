"""Changes a transcript's values and structure. Changing bytes alone mostly gives text that is not JSON."""

import json
from contextlib import suppress

# Random, so that PostgreSQL cannot compress it to fit an index.
LONG_NAME = "".join(chr(0x4E00 + number * number * 7919 % 20011) for number in range(4000))
ODD_VALUES = (
    *(None, True, 0, -1, 1.5, 2**31, 2**63, -(2**63) - 1, 10**12, 10**30, 1e308, -1e308, float("nan"), float("inf")),
    *("", " ", "\n", "NaN", "inf", "-1", "9" * 30, "\0", "a\0b", "\ud83d", "\\u0000", "*", "../..", ":", LONG_NAME),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59Z", "2999-12-30T00:00:00Z", "1970-01-03", "2026-02-30T25:00"),
    *([], {}, [[]], [None], [{}], ["x"], {"type": "x"}),
)
ODD_TEXT = (
    *(b"\0", b"\xff", b"\xed\xa0\xbd", b"\r", b"\n", b"```", b"9" * 30, b"999999999999M", b"[" * 990),
    LONG_NAME.encode(),
)


def mutate(content, chance):
    lines = content.split(b"\n")
    for _ in range(chance.choice((1, 1, 2, 5))):
        place = chance.randrange(len(lines))
        action = chance.random()
        if action < 0.1:
            lines.insert(place, chance.choice(lines))
        elif action < 0.2 and len(lines) > 1:
            del lines[place]
        else:
            lines[place] = _mutate_line(lines[place], chance.choice(lines), chance)
    return b"\n".join(lines)


def _mutate_line(line, other_line, chance):
    with suppress(ValueError, RecursionError, IndexError):
        return _mutate_json(line, other_line, chance).encode()
    cut = chance.randint(0, len(line))
    return line[:cut] + chance.choice(ODD_TEXT) + line[cut + chance.choice((0, 1, 4)) :]


def _mutate_json(text, other_text, chance):
    record = json.loads(text)
    container, key = chance.choice(list(_places(record)))
    value, action = container[key], chance.random()
    if action < 0.1:
        del container[key]
    elif action < 0.25:
        donor, donor_key = chance.choice(list(_places(json.loads(other_text))))
        container[donor_key if isinstance(container, dict) else key] = donor[donor_key]
    elif action < 0.3:
        container[key] = "<nested>"
    elif action < 0.5 and isinstance(value, str):
        # Arguments and outputs are often JSON inside a string.
        inner = value.encode("utf-8", "replace")
        container[key] = _mutate_line(inner, inner, chance).decode("utf-8", "replace")
    else:
        container[key] = chance.choice(ODD_VALUES)
    # Close to Python's limit, a value can be decoded in one place and be too deep in another.
    depth = chance.randrange(900, 1000)
    return json.dumps(record).replace('"<nested>"', '{"Ok":' * depth + "1" + "}" * depth)


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])
