"""What a judge or a person can say about one turn."""

from collections.abc import Mapping

BOOL_LABELS = (
    "user_corrects_agent",
    "user_asks_question",
    "user_gives_command",
    "agent_asks_clarification",
    "user_changes_approach",
    "agent_changes_approach",
    "has_misunderstanding",
    "response_helpful",
    "rework_detected",
)
LABELS = (*BOOL_LABELS, "sentiment", "interaction_quality")
SENTIMENTS = ("POSITIVE", "NEUTRAL", "NEGATIVE", "FRUSTRATED")
QUALITIES = (1, 2, 3, 4, 5)
# The `parse_status` of a label. A row with any other records a failed attempt.
OK = "ok"

# None means that the label does not apply, or is undecided.
LabelValue = bool | str | int | None
Labels = Mapping[str, LabelValue]

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_SPELLINGS: dict[str, Mapping[str, LabelValue]] = {
    **dict.fromkeys(BOOL_LABELS, _BOOLEANS),
    "sentiment": {sentiment.lower(): sentiment for sentiment in SENTIMENTS},
    "interaction_quality": {str(quality): quality for quality in QUALITIES},
}


def label_value(label: str, written: object) -> LabelValue:
    """None for anything that is not one of the label's values."""
    return _SPELLINGS[label].get(str(written).strip().lower().removesuffix(".0"))


def spellings_of(label: str) -> list[str]:
    return list(_SPELLINGS[label])
