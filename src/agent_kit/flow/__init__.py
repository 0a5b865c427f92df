"""Workflows: the build day and its smaller kin, on one engine.

A workflow is a Markdown file in .claude/kit/workflows. engine walks its phases, gates/ decide
whether one is complete, from evidence that the kit gathers itself, and actions close it. A person
reaches the engine by a typed command (person, which hands on to starting or steering), the agent by
`kit.py check`, and the other hooks through moments.
"""
