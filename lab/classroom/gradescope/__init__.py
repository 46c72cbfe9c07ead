"""The autograder for Gradescope: the archive, and what it runs there."""
