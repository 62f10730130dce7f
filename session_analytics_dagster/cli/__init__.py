"""The session-analytics command."""
