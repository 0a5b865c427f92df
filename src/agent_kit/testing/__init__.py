"""Run the project's tests, and judge their results against earlier runs.

feedback        after a batch of tool calls: format what changed, and have it tested
door            whether project code may run, by the policy and the person's own settings
untested_edits  which edits no run has covered yet
recorded_run    run the tests (selection), compare with their history, and word it (report)
full_suite      the whole suite's results, for callers that judge them themselves
suite           one run of the test command, through one of the runners/
results         what a run gives for each test
test_files      which files are tests, and what is in them
"""
