"""From what a course page hands over to the gradebook."""
