"""Causes that no one wrong version could show: mixes of slips, and how an iteration goes."""
