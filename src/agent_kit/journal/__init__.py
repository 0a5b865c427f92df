"""What changed in the project, who changed it, and the way back.

calls takes a checkpoint around each of the agent's writing calls. sweep compares it with the one
before, and gives each change an author. history logs them all, for undo. The watch follows those
that are guarded, for restore.

A checkpoint has a record of every file that coverage selects. git watches the committed files and
has their content. The others are looked at one by one, and their content is in copies.
"""
