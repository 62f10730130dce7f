"""Fixed, parameterised reads of the graph. Each takes the store and `settings.kuzu_path`."""
