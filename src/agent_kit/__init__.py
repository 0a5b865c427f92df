"""The kit's runtime: standard library and git only, Python 3.9 or later.

It starts afresh for every hook event, so a module imports costly things only where it needs them,
and `typing` only for the type checker. Start reading at events.py.
"""
