"""Many runs in lockstep, without the solver knowing. Nothing here changes what a run means."""
