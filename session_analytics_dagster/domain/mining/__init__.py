"""Process mining and findings: the rules, with no I/O."""
