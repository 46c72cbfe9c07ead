"""Programming tasks: the lab's own and a lecturer's, which are written in the same way."""
