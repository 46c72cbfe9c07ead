"""What the components of a table hold, and what they are good for."""
