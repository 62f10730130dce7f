"""Whole-process timings of Session Analytics beside its peers. Run them with `scripts/benchmark`."""
