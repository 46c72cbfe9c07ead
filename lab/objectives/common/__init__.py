"""What the objectives share, and how one is chosen and handed to an optimiser."""
