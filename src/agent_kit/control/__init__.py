"""How the outside reaches a workflow: typed commands, hooks, subagents and permissions.

This is the one place that knows particular workflows by name. `active` opens and saves the run.
"""
