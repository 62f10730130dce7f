"""The Kuzu file: a projection of the store that is built whole, swapped in, and only ever opened to read."""
