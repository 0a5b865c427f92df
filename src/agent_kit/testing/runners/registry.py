"""The test runners, in the order in which they are looked for in a command."""

from __future__ import annotations

from agent_kit.testing.runners import (
    ava,
    cargo,
    fallback,
    go,
    jest,
    mocha,
    node,
    phpunit,
    playwright,
    pytest,
    ruby,
    unittest,
)
from agent_kit.testing.runners.protocol import Runner

RUNNERS: tuple[type[Runner], ...] = (
    pytest.Pytest,
    unittest.Unittest,
    unittest.Django,
    jest.Vitest,
    jest.Jest,
    mocha.Mocha,
    node.Node,
    ava.Ava,
    playwright.Playwright,
    go.Go,
    cargo.Cargo,
    ruby.RSpec,
    ruby.Minitest,
    phpunit.PhpUnit,
    fallback.Fallback,  # last: it takes whatever the others do not
)
