"""/critique: a fresh reviewer for each lens, with their findings merged and scored by code.

It is no workflow of its own, so that it can be typed in the middle of one.
"""
