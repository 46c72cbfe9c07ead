"""Why a run stopped. Whether it is right is another question, which the judge answers."""

# From best to worst: a fit of several components reports the worst.
STATUSES = ("converged", "max_steps", "stalled", "diverged", "error", "skipped")
CONVERGED, MAX_STEPS, STALLED, DIVERGED, ERROR, SKIPPED = range(len(STATUSES))
RUNNING = -1

# What the loop saw, beside the status. After an error the message is a sentence on the error.
NOT_FINITE = "not finite"
ENDED = "ended"  # the generator did. Any text that it returned follows
ANSWERED = "answered"  # a function returned its answer, and took no steps that could be seen
