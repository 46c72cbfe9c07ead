"""Many runs at once: medians against the swept keys, beside theory."""
