# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""The kit's runtime: standard library and git only, Python 3.9 or later.

It starts afresh for every hook event, so a module imports costly things only where it needs them,
and `typing` only for the type checker. `agent-starter update` replaces this folder whole; an edit
here holds updates back. Start reading at events.py.
"""


class KitError(Exception):
    """An expected failure. Its message names the cause and the remedy."""
