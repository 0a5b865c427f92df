"""Read the inputs and expected answers out of test files, for a person to approve.

A test is only ever read, never run. Whatever a reader does not understand is shown as written.
"""
