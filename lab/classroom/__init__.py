"""Class assignments: personal handouts, the answer key, and a checker that names the mistake."""
