"""Run the project's tests, and judge their results against earlier runs.

suites, ownership  which suites there are, and which files each speaks for
door               whether the kit may run a command
feedback           after a batch of tool calls: format what changed, and have it tested
untested_edits     which edits no run has covered yet
recorded_run       run a suite (selection), compare with its history, and word it (report)
ledger             results by the snapshot that they were gathered on
old_code           how tests fare on another tree: from the ledger, or by a control on a bench
suite              one run of a test command, through one of the runners/
results            what a run gives for each test
test_files         which files are tests, and what is in them
"""
