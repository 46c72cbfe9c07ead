"""The PCA of a table: its numbers, how many components to keep, and what to beware of."""
