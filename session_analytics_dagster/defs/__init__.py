"""Dagster definitions; the only package that imports Dagster."""
