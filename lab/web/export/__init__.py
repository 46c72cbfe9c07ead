"""The explorer as a static site, where the lab's Python runs in the visitor's browser."""
