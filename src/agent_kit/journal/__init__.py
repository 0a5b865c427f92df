"""What changed in the project, who changed it, and the way back.

watch follows the agent's commands. snapshot and copies hold how the guarded files stood, changes
and git_moves work out who changed them, and restore undoes it. edits finds the code to test.
"""
