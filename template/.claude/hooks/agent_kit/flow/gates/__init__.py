# fmt: off
# flake8: noqa  # isort: skip_file  # pylint: skip-file
"""Gates: small functions over Evidence. Each returns what is missing and how to supply it."""

# A workflow's name for each gate, and the module whose function of that name it is.
GATES = {
    "in-git": "setup",
    "guard-works": "setup",
    "runner-works": "setup",
    "facts-proven": "setup",
    "request-captured": "papers",
    "questions-answered": "papers",
    "plan-complete": "papers",
    "plan-fits": "papers",
    "plan-changed": "papers",
    "step-planned": "papers",
    "notes-written": "papers",
    "pr-written": "papers",
    "tests-red": "tests",
    "one-test-green": "tests",
    "step-green": "tests",
    "no-regression": "tests",
    "suite-passes-clean": "tests",
    "in-paths": "changes",
    "reviewed": "changes",
    "committed": "changes",
    "tree-clean": "changes",
    "demo-runs": "demo",
    "examples-pass": "demo",
    "walkthrough-true": "demo",
    "checks-ran": "setup",
}
