"""Picks the one report of each request out of the several that Codex writes."""

from session_analytics_dagster.sources.codex.records import TokenInfo, Tokens

_Counts = tuple[int, int, int, int]


class Meter:
    """Each method gives the tokens of a request that was not reported before, or None."""

    def __init__(self, *, inherits_totals: bool) -> None:
        self._inherits_totals = inherits_totals
        self._total: Tokens | None = None
        self._seen_totals: set[_Counts] = set()
        self._seen_records: set[tuple[str, _Counts]] = set()
        self._awaits_count = False
        self._last_counted: _Counts | None = None

    def record(self, response_id: str | None, tokens: Tokens, *, has_output: bool) -> Tokens | None:
        """For a `token_usage_record`, which a `token_count` for the same request then follows."""
        if response_id:
            if (response_id, tokens.counts) in self._seen_records:
                return None
            self._seen_records.add((response_id, tokens.counts))
        was_counted = tokens.counts == self._last_counted and not has_output
        self._awaits_count, self._last_counted = not was_counted, None
        return tokens if any(tokens.counts) and not was_counted else None

    def count(self, info: TokenInfo, *, has_output: bool) -> Tokens | None:
        """For a `token_count`, which is also sent again unchanged, and with estimates."""
        total, tokens, before = info.total_token_usage, info.last_token_usage, self._total
        if total is not None:
            is_repeat = total == before or (total.counts in self._seen_totals and not has_output)
            self._total = total
            self._seen_totals.add(total.counts)
            is_inherited = before is None and self._inherits_totals and total != tokens and not has_output
            if is_repeat or (is_inherited and not self._awaits_count):
                return None
            tokens = tokens or total.since(before or Tokens())
        if tokens is None or not any(tokens.counts):
            return None
        if self._awaits_count:
            self._awaits_count = False
            return None
        self._last_counted = tokens.counts
        return tokens
