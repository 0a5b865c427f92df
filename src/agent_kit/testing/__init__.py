"""Test feedback after edits.

feedback    after a batch of tool calls: format what changed, and have it checked
pending     which changes no run has covered yet
check       one check: choose, run, compare with history, and put it in words (report)
whole       the whole suite's results, for callers that judge them themselves
suite       one run of the test command, through runners/
"""
