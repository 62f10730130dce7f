"""Session Analytics: cost, failures and process of coding agents, from their transcripts."""
