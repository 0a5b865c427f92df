_min_copier_version: "9.19"
_kit_version: "0.3.0"
_subdirectory: template
# A template in a subfolder gets no default exclusions.
_exclude: [__pycache__, .ruff_cache, .mypy_cache, .DS_Store]
_envops:
  keep_trailing_newline: true
  undefined: jinja2.StrictUndefined

project_name:
  type: str
  help: The project's name
  default: this project

stack:
  type: str
  help: Its language and tools
  default: ""

test_command:
  type: str
  help: The command that runs its tests (empty, and the kit finds the runner)
  default: ""

suites:
  type: json
  help: 'For several suites, a list such as [{"folder": "web", "command": "npm test"}]'
  default: []

checks:
  type: json
  help: 'Its lint and type checks, as a list such as ["ruff check", "mypy src"]'
  default: []

protected:
  type: json
  help: Paths or globs that the agent may read but not change
  default: ["data/"]

calls_model:
  type: bool
  help: Whether its code calls a language model, or may come to
  default: true
