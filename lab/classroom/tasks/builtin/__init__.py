"""The built-in tasks. Each file is written as a lecturer writes a file of tasks."""
