"""Marking one student's code: running it behind a fence, judging it and explaining the mark."""
