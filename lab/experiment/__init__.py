"""Experiment files: reading, checking, planning, running and saving them."""
