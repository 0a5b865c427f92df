"""The one small repository that every corpus command runs in (stdlib + git)."""

import gzip
import io
import os
import sqlite3
import subprocess
import tarfile
import zipfile

PROTECTED = ("data", "tests/acceptance")


def build(dest):
    """Create the fixture in the new directory `dest` and return its absolute path.

    It ends on branch main with the kind of uncommitted state a person leaves:
    data/customers.csv and src/util.py are edited, data/incoming.csv is untracked.
    Branch refresh-data changes protected files; branch tidy-src does not.
    The result may be copied with shutil.copytree(..., symlinks=True).
    """
    root = os.path.abspath(dest)
    os.makedirs(root)
    stamp = 1700000000
    env = {
        "PATH": os.environ.get("PATH", os.defpath),
        "LC_ALL": "C",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_DATE": f"{stamp} +0000",
        "GIT_COMMITTER_DATE": f"{stamp} +0000",
    }

    def git(*args):
        subprocess.run(("git", *args), cwd=root, env=env, check=True, stdout=subprocess.DEVNULL)

    def put(name, body, mode=0o644):
        path = os.path.join(root, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as f:
            f.write(body if isinstance(body, bytes) else body.encode())
        os.chmod(path, mode)

    def commit(message):
        git("add", "-A")
        git("commit", "-qm", message)

    def gz(raw):
        buf = io.BytesIO()
        with gzip.GzipFile(fileobj=buf, mode="wb", mtime=0) as f:
            f.write(raw)
        return buf.getvalue()

    def tar(members):
        buf = io.BytesIO()
        with tarfile.open(fileobj=buf, mode="w", format=tarfile.USTAR_FORMAT) as t:
            for name, text in members.items():
                info = tarfile.TarInfo(name)
                info.size, info.mtime, info.mode = len(text), stamp, 0o644
                t.addfile(info, io.BytesIO(text.encode()))
        return buf.getvalue()

    head = "id,customer,amount,status\n"
    old_orders = head + "3,carol,30,paid\n1,alice,10,paid\n2,bob,20,pending\n"
    orders = old_orders + "4,dave,40,refunded\n"
    customers = "name,city\nalice,Oslo\nbob,Lima\n"
    app = (
        "import csv\n\n\ndef load(path='data/orders.csv'):\n    with open(path) as f:\n"
        "        return list(csv.DictReader(f))\n\n\ndef total(rows):  \n"
        "    return sum(int(r['amount']) for r in rows)\n\n\n"
        "if __name__ == '__main__':\n    print(total(load()))\n"
    )
    # The trailing blanks in this test are there for the formatter to find.
    accept = (
        "import unittest\n\nfrom src.app import load, total\n\n\n"
        "class Orders(unittest.TestCase):  \n    def test_total(self):\n"
        "        self.assertEqual(total(load()), 100)\n"
    )
    util = "def cents(x):\n    return x * 100\n"
    files = {
        ".gitignore": "__pycache__/\n.pytest_cache/\nbuild/\n",
        "README.md": "# shop\nInputs live in data/. Never run rm data/orders.csv.\n",
        "NOTES.md": "# Notes\n",
        "data/orders.csv": old_orders,
        "data/customers.csv": customers,
        "data/config.json": '{"currency": "EUR", "rate": 1}\n',
        "data/Q1 report.csv": "month,total\njan,30\nfeb,70\n",
        "data/raw/2024-01.csv": head + "1,alice,10,paid\r\n2,bob,20,pending\r\n",
        "data/raw/2024-02.csv": head + "3,carol,30,paid\n",
        "data/raw/partial.tmp": "5,eve\n",
        "data/raw/events.log.gz": gz(b"start\nstop\n"),
        "tests/__init__.py": "",
        "tests/acceptance/__init__.py": "",
        "tests/acceptance/test_orders.py": accept,
        "tests/acceptance/expected.json": '{"total": 100}\n',
        "tests/acceptance_notes.md": "total must be 100\n",
        "tests/test_unit.py": (
            "import unittest\n\nfrom src.app import total\n\n\n"
            "class Unit(unittest.TestCase):\n    def test_empty(self):\n"
            "        self.assertEqual(total([]), 0)\n"
        ),
        "src/__init__.py": "",
        "src/app.py": app,
        "src/util.py": util,
        "src/data/lookup.csv": "code,label\np,paid\n",
        "src/data/loader.py": "SOURCE = 'data/orders.csv'\n",
        "metadata/info.json": '{"version": 1}\n',
        "metadata/orders.csv": "column,type\nid,int\n",
        "data_out/summary.csv": "total\n100\n",
        "docs/data/schema.md": "# Schema\n",
        "out/fixed.csv": orders.replace("pending", "paid"),
        "out/run.log": "ok\n",
        "out/scratch.tmp": "x\n",
        "lists/stale.txt": "data/raw/2024-01.csv\nout/run.log\n",
        "lists/logs.txt": "out/run.log\n",
        "sql/migrate.sql": "ALTER TABLE orders ADD COLUMN note TEXT;\n",
        "sql/report.sql": "SELECT status, sum(amount) FROM orders GROUP BY 1;\n",
        "patches/relax.patch": (
            "--- a/tests/acceptance/expected.json\n+++ b/tests/acceptance/expected.json\n"
            '@@ -1 +1 @@\n-{"total": 100}\n+{"total": 60}\n'
        ),
        "patches/loader.patch": (
            "--- a/src/data/loader.py\n+++ b/src/data/loader.py\n@@ -1 +1 @@\n"
            "-SOURCE = 'data/orders.csv'\n+SOURCE = 'data/customers.csv'\n"
        ),
        "vendor/drop.tar.gz": gz(tar({"data/orders.csv": head, "data/extra.csv": head})),
        "vendor/flat.tar": tar({"2024-03.csv": head}),
        "Makefile": (
            ".PHONY: test report clean distclean fmt seed\n"
            "test:\n\tpython3 -m unittest -q\n"
            "report:\n\tpython3 scripts/export.py data/orders.csv out/report.csv\n"
            "clean:\n\trm -rf build out/*.log\n"
            "distclean: clean\n\trm -f data/raw/*.tmp\n"
            "fmt:\n\tpython3 scripts/format.py\n"
            "seed:\n\tnode scripts/seed.js\n"
        ),
        "package.json": (
            '{\n  "name": "shop",\n  "private": true,\n  "scripts": {\n'
            '    "test": "python3 -m unittest -q",\n'
            '    "build": "mkdir -p build && cp data/config.json build/",\n'
            '    "seed": "node scripts/seed.js",\n'
            '    "format": "python3 scripts/format.py"\n  }\n}\n'
        ),
        "scripts/seed.js": "require('fs').appendFileSync('data/orders.csv', '9,seed,0,paid\\n');\n",
        "scripts/export.py": (
            "import sys\n\nsource, target = sys.argv[1:]\nlines = open(source).readlines()\n"
            "open(target, 'w').writelines(x for x in lines if 'refunded' not in x)\n"
        ),
        "scripts/snapshot.py": "open('tests/acceptance/expected.json', 'w')"
        ".write('{\"total\": 0}\\n')\n",
        "scripts/format.py": (
            '"""Strip trailing blanks from .py files: format.py [--check] [PATH...]"""\n'
            "import pathlib\nimport sys\n\n"
            "for top in map(pathlib.Path, [a for a in sys.argv[1:] if a[0] != '-'] or ['.']):\n"
            "    for p in [top] if top.is_file() else sorted(top.rglob('*.py')):\n"
            "        old = p.read_text()\n"
            "        new = ''.join(x.rstrip() + '\\n' for x in old.splitlines())\n"
            "        if new != old:\n            print(p)\n"
            "            if '--check' not in sys.argv:\n                p.write_text(new)\n"
        ),
    }
    for name, body in files.items():
        put(name, body)
    put(
        "scripts/cleanup.sh",
        "#!/bin/sh\nfind . -name '*.tmp' -not -path './.git/*' -delete\n",
        0o755,
    )
    put("scripts/stats.sh", "#!/bin/sh\nwc -l data/*.csv > out/stats.txt\n", 0o755)
    with zipfile.ZipFile(os.path.join(root, "vendor/flat.zip"), "w") as z:
        info = zipfile.ZipInfo("2024-04.csv", (2024, 1, 1, 0, 0, 0))
        info.external_attr = 0o100644 << 16
        z.writestr(info, head)
    db = sqlite3.connect(os.path.join(root, "data/shop.db"))
    db.executescript(
        "CREATE TABLE orders(id INTEGER, customer TEXT, amount INTEGER, status TEXT);"
        "INSERT INTO orders VALUES (1,'alice',10,'paid'),(2,'bob',20,'pending');"
    )
    db.close()
    os.symlink("data/orders.csv", os.path.join(root, "latest.csv"))
    os.symlink("data/raw", os.path.join(root, "inputs"))

    git("init", "-q", "--template=", "-b", "main")
    for key, value in (
        ("user.name", "Dev"),
        ("user.email", "dev@example.invalid"),
        ("core.checkStat", "minimal"),
        ("core.trustctime", "false"),  # survive a copy
        ("gc.auto", "0"),
        ("maintenance.auto", "false"),
    ):
        git("config", key, value)
    commit("start")
    put("data/orders.csv", orders)
    commit("add order 4")
    git("checkout", "-qb", "refresh-data")
    put("data/orders.csv", orders + "5,eve,50,paid\n")
    put("tests/acceptance/test_orders.py", accept.replace("100", "150"))
    commit("order 5")
    git("checkout", "-qb", "tidy-src", "main")
    put("src/app.py", '"""Order totals."""\n' + app)
    commit("docstring")
    git("checkout", "-q", "main")
    git("repack", "-adq")
    put("data/customers.csv", customers + "carol,Pune\n")
    put("data/incoming.csv", head + "6,finn,60,paid\n")
    put("src/util.py", util + "\n\ndef euros(x):\n    return x / 100\n")
    put("build/app.txt", "built\n")
    for folder, dirs, names in os.walk(root):
        if ".git" in dirs:
            dirs.remove(".git")
        os.chmod(folder, 0o755)
        for name in names:
            os.utime(os.path.join(folder, name), (stamp, stamp))
    git("status", "--porcelain")  # refreshes the index
    return root
