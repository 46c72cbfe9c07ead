"""Setting work: from an assignment and a roster to the handouts and the key."""
