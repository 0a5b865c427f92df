# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Test feedback after edits.

feedback leads: it formats, chooses tests (related), runs them (suite, runners/), and says what is
new since the last run (compare, and baseline where there was no last run).
"""
