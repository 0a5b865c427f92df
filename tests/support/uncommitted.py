"""A repository with a branch, a stash, and staged, untracked and ignored work."""

APP = "src/app.py"
COMMITTED = {
    ".gitignore": ".env\n*.db\n*.log\ndist/\nnode_modules/\nuploads/\n",
    ".env.example": "PORT=3000\nMODE=\n",
    APP: "one = 1\ntwo = 2\n",
    "src/util.py": "three = 3\n",
    "Makefile": "clean:\n\trm -rf src/new dev.db\n",
    "tidy.sh": "echo > src/app.py; rm .env\n",
}
UNCOMMITTED = {
    APP: "one = 1\ntwo = 2\nmine = True\n",
    "src/new/idea.py": "idea = 4\r\n",
    ".env": "PORT=3000\nMODE=local\n",
    "dev.db": b"SQLite\0\xff",
    "dist/bundle.js": "built",
    "run.log": "results",
}


def with_commit(project):
    return project.policy(test_scope="off", packs=[]).write(COMMITTED).commit()


def with_uncommitted_work(clean):
    clean.git("checkout", "-qb", "feature")
    clean.write({APP: "feature = 1\n", "src/feature.py": "x = 1\n"}).commit()
    clean.git("checkout", "-q", "main")
    clean.write({"src/util.py": "stashed = 1\n"}).git("stash")
    clean.write(UNCOMMITTED).write({"src/staged.py": "staged = 1\n"}).git("add", "src/staged.py")
    (clean / ".env").chmod(0o600)
    return turn(clean)


def turn(project, prompt="Tidy up"):
    project.fire("UserPromptSubmit", prompt=prompt)
    return project


def everything(project):
    files = {name: value for name, value in project.tree().items() if "__pycache__" not in name}
    queries = (
        "status --branch",  # the long form, which also tells of a merge that is under way
        "ls-files --stage",
        "stash list --format=%H",
        "for-each-ref refs/heads refs/tags",
    )
    return files, [project.git(*query.split()) for query in queries]
