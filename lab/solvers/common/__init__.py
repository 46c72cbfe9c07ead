"""What several solvers share. The methods themselves are one folder up."""
