"""Team rules, as data: deny, ask or warn on a command, a path, new text, or the whole change.

book loads the packs in .claude/kit/packs. calls judges a tool call, and change a diff: at a commit,
at a stop, and in `kit.py verify`. Both give new text to texts.
"""
