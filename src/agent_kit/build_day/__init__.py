"""What a build day adds to the workflow engine: a clock, lanes, check-ins and a board.

`kind.BuildDay` is how the engine reaches it.
"""
