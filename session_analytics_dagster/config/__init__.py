"""Layered settings and the packaged data tables."""
