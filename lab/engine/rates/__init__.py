"""How fast a run converged, and how fast theory says that it should."""
