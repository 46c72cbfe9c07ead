"""The process that runs a student's code. It knows no right answer, and starts quickly."""
