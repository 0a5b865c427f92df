"""Mocha"""

from __future__ import annotations

from agent_kit.testing.runners import Result, Runner, junit, line, quoted


class Mocha(Runner):
    pattern = (  # only as the program: linters and other runners take "mocha" as an option
        r"(?:^|&& *|; *)(?:\w+=\S+ +|(?:npx|nyc|c8|cross-env|pnpm|yarn|node)(?: +-\S+)* +)*"
        r"(?:\S*node_modules/\S*/)?_?mocha(?:\.js)?"
    )

    def command(self, start: str, words: list[str], files: list[str] | None) -> str:
        words = [word for word in words if word not in ("--watch", "-w", "--bail", "-b")]
        options = ["--reporter", "xunit", "--reporter-options", f"output={self.report}"]
        return line(start, [*words, *quoted(options)])

    def results(self, output: str) -> dict[str, Result]:
        return {
            name: result._replace(file=result.file and self.relative(result.file))
            for name, result in junit.read(self.report).items()
        }
