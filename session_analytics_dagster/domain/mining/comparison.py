"""Whether a rate differs between two sets of sessions."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt
from statistics import NormalDist
from typing import Literal

from session_analytics_dagster.domain.mining.rules import ComparisonRules

Outcome = Literal["better", "worse", "no_clear_change", "too_early"]
# One session's occurrences and opportunities.
Sample = tuple[int, int]


@dataclass(frozen=True)
class Rate:
    sessions: int
    occurrences: int
    opportunities: int
    rate: float | None


@dataclass(frozen=True)
class RateChange:
    verdict: Outcome
    before: Rate
    after: Rate
    # The rate after less the rate before, and its interval. None when it is too early to tell.
    difference: float | None
    interval_low: float | None
    interval_high: float | None
    confidence: float


def compare_rates(before: Sequence[Sample], after: Sequence[Sample], rules: ComparisonRules) -> RateChange:
    """Newcombe's interval, on sample sizes reduced for the way that occurrences bunch within sessions."""
    old, new = _rate(before), _rate(after)
    too_early = RateChange("too_early", old, new, None, None, None, rules.confidence)
    sessions = min(old.sessions, new.sessions)
    if old.rate is None or new.rate is None or sessions < rules.min_sessions:
        return too_early
    if max(old.rate, new.rate) * min(old.opportunities, new.opportunities) < rules.min_expected:
        return too_early
    # A side that happens to have no bad session shows no bunching, so the worse of the two stands for both.
    likeness = max(_likeness(before, old.rate), _likeness(after, new.rate))
    quantile = _student_quantile((1 + rules.confidence) / 2, sessions - 1)
    old_low, old_high = _wilson(old.rate, _effective_size(before, likeness), quantile)
    new_low, new_high = _wilson(new.rate, _effective_size(after, likeness), quantile)
    difference = new.rate - old.rate
    low = difference - hypot(new.rate - new_low, old_high - old.rate)
    high = difference + hypot(new_high - new.rate, old.rate - old_low)
    verdict: Outcome = "better" if high < 0 else "worse" if low > 0 else "no_clear_change"
    return RateChange(verdict, old, new, difference, low, high, rules.confidence)


def _rate(samples: Sequence[Sample]) -> Rate:
    occurrences, opportunities = sum(hits for hits, _ in samples), sum(size for _, size in samples)
    return Rate(len(samples), occurrences, opportunities, occurrences / opportunities if opportunities else None)


def _likeness(samples: Sequence[Sample], rate: float) -> float:
    """The correlation of two opportunities in one session, by the method of moments."""
    pairs = sum(size * (size - 1) for _, size in samples)
    if not pairs or rate in (0, 1):
        return 0.0
    spread = sum((hits - rate * size) ** 2 for hits, size in samples) * len(samples) / (len(samples) - 1)
    return min(max((spread / (rate * (1 - rate)) - sum(size for _, size in samples)) / pairs, 0.0), 1.0)


def _effective_size(samples: Sequence[Sample], likeness: float) -> float:
    total = sum(size for _, size in samples)
    return total**2 / sum(size * (1 + (size - 1) * likeness) for _, size in samples)


def _wilson(rate: float, size: float, quantile: float) -> tuple[float, float]:
    weight = quantile**2 / size
    centre, reach = rate + weight / 2, sqrt(weight * rate * (1 - rate) + weight**2 / 4)
    return (centre - reach) / (1 + weight), (centre + reach) / (1 + weight)


def _student_quantile(probability: float, freedom: int) -> float:
    """The Cornish-Fisher series, within 1% from four degrees of freedom on."""
    z = NormalDist().inv_cdf(probability)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
