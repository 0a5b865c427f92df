"""Know a project's secrets, and mask them. Values are read when needed and never stored.

locations finds the files that hold secrets, and values picks the secrets out of one. masking hides
them from the agent, and display hides anything that looks like a secret from a screen or a page,
unless samples finds it made up.
printing works out whether a command would print one, with programs, searches and filters.
"""

MASK_START = "[kit-masked:"  # then the name of the setting, and a closing bracket
