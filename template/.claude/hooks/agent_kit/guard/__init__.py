# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""The guard: refuse a write before it runs (before), and notice one that got through (watch).

paths says what is guarded, locks records the locked tests, and restore undoes what the watch saw.
"""
