"""The product at work: running its demo, measuring it, and saying what in it is faked."""
