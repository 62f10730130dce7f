"""The SQL store, its search index and the graph file."""
