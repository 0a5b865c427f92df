"""Stamp the address that the CLI is installed from into bootstrap.sh and bootstrap.ps1.

A downloaded script has no clone beside it, so it has to carry that address. Commit or publish
the two files afterwards. Stamping again replaces the address.
"""

import argparse
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = ["bootstrap.sh", "bootstrap.ps1"]
STAMP = re.compile(rb"^( *\$?stamped ?= ?)'[^'\n]*'", re.MULTILINE)
# Only ASCII that means nothing between single quotes, in either language.
ADDRESS = re.compile(
    r"((git\+)?(https?|ssh|git|file)://|git@[\w.-]+:)[\w.~:/@%+=#\[\]-]+", re.ASCII
)
# An ssh address may name a user; anywhere else the user may be a token.
CREDENTIALS = re.compile(r"://[^/]*:[^/]*@|(?<!ssh)://[^/]*@")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", help="a git URL (add @TAG to pin it), or the URL of a wheel")
    address: str = parser.parse_args().address
    if CREDENTIALS.search(address):
        parser.error("the address holds credentials, which the scripts would publish")
    if not ADDRESS.fullmatch(address):
        parser.error("expected a git or wheel URL with no query; percent-encode unusual characters")

    # Both are prepared before either is written, so that they never disagree.
    stamped: dict[str, bytes] = {}
    for name in SCRIPTS:
        stamped[name], count = STAMP.subn(rb"\1'%b'" % address.encode(), (ROOT / name).read_bytes())
        if count != 1:
            raise SystemExit(f"{name}: expected one line that sets `stamped`, found {count}")
    for name, content in stamped.items():
        (ROOT / name).write_bytes(content)
        print(f"{name} installs from {address}")


if __name__ == "__main__":
    main()
