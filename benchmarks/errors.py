"""Why a benchmark could not run."""


class BenchmarkError(Exception):
    """The message names the cause and the remedy."""
