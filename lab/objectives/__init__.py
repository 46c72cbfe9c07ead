"""The functions that an optimiser can minimise to find PC1, one to a file."""
