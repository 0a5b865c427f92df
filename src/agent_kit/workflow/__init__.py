"""The engine that runs every workflow. It knows no particular one.

A workflow is a Markdown file (definition), and a run is one walk through it (state/). position
says where a run stands. The engine has the phase's gates/ judged, on evidence that the kit gathers
itself, and then stops for the person or moves on. prompts, status and report put that in words.
"""
