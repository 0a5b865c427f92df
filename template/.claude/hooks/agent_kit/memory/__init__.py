# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""What carries over /clear: the open plan step, notes and lessons, and changes to instructions."""
