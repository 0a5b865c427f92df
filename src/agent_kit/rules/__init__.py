"""Team rules, as data: deny, ask or warn on a command, a path, new text, or the whole change.

packs loads the rules in force, enforce applies them in the hooks, and verify in CI. calls
judges a tool call, with commands for the shell's part. change judges a diff, and staging finds the
one that a git command would record. Both give new text to texts.
"""
