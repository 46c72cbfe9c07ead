"""One file a task: its requirements, its worked solution, its probes and its diagnosis."""
