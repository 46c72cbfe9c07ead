"""The registry, and one method a file. A solver states its update and nothing else."""
