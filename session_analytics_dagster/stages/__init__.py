"""For each asset, what is pending and how to do it."""
