"""Answers a question in words from the store."""
