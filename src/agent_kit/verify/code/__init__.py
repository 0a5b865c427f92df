"""Read source in any common language just far enough to compare two versions of it.

tokens       text to names, numbers, strings and symbols
statements   tokens to a tree of statements
outline      the functions, classes and tests in that tree
claims       what one assertion says, and how much
assertions   a test's assertions, with those of its helpers, and whether each can fail

None of it is a parser: it never fails, and what it cannot make out it leaves as plain statements.
"""
