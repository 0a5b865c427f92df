"""Read a change from texts alone, with no repository and no test run."""

import textwrap

from agent_kit.verify.outlines import Outlines, Versions
from agent_kit.verify.pairs import Pairs


def outlines_of(files):
    """`files` has each file's old text and its new."""
    return Outlines(
        [Versions.read(name, *map(textwrap.dedent, texts)) for name, texts in files.items()]
    )


def pairs_of(files):
    return Pairs(outlines_of(files))


def python_test(body, name="test_tax"):
    return f"def {name}():\n{textwrap.indent(body, '    ')}\n"


def javascript_test(body):
    return f"test('tax', async () => {{\n{textwrap.indent(body, '  ')}\n}})\n"


def go_test(body):
    return f"package a\nfunc TestTax(t *testing.T) {{\n{body}\n}}\n"
