"""What is remembered of a run, as records that each have one subject.

A record's fields are written only by its own methods. storage reads and writes the whole.
"""
