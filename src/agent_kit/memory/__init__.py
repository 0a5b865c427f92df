"""What carries over /clear: the open plan step, notes and lessons, and changes to instructions."""
