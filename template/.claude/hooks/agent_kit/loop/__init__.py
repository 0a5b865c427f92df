# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""`kit.py loop`: work unattended, with a fresh headless client for each pass, and the gates."""
