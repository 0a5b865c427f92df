"""Failures that are told to the user in a sentence, with the remedy, instead of a traceback."""


class Problem(Exception):
    """Something needs a person."""

    status = 1


class Misuse(Problem):
    """The command line asks for something that cannot be done."""

    status = 2
