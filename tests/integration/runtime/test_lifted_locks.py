"""What `verify` says of a branch's locks and inputs."""

import json

import pytest

LOCKS = ".claude/test-locks.json"
A, B, C = (f"tests/test_{name}.py" for name in "abc")


@pytest.fixture
def branch(project):
    project.write({A: "a = 1\n", B: "b = 1\n", C: "c = 1\n"}).policy(test_scope="off")
    project.kit("lock", "tests")
    project.commit().git("checkout", "-qb", "work")
    return project


def verdict(project, *options):
    """The paths that verify faults, and those that it says a person unlocked."""
    done = project.run(
        "python3", ".claude/hooks/kit.py", "verify", "--json", *(options or ("--base", "main"))
    )
    report = json.loads(done.stdout)
    assert done.returncode == bool(report["faults"])
    lifted = [note.split()[7] for note in report["notes"] if note.startswith("Lock lifted")]
    return sorted({fault.split()[0] for fault in report["faults"]}), sorted(set(lifted))


def lift_by_hand(project, path):
    content = project.json(LOCKS)
    del content["files"][path]
    return project.write({LOCKS: json.dumps(content, indent=2) + "\n"})


def rewrite(project, path, text):
    project.unlock(path)
    project.write({path: text}).kit("lock", path)
    return project


def test_a_lock_that_went_fails_until_a_person_accepts_it(branch):
    lift_by_hand(branch, A).write({A: "a = 2\n"}).kit("lock", A)
    branch.git("mv", B, "tests/off.py")
    branch.replace(LOCKS, B, "tests/off.py").commit()
    assert verdict(branch) == ([A, B], [])
    assert f"earlier lock on {B} is gone" in branch.unlock(B).told
    assert verdict(branch) == ([A], [B])
    branch.git("rm", "-qf", LOCKS)
    assert f"{C} was locked, but {LOCKS} was deleted" in branch.commit().kit(
        "verify", "--base", "main", status=1
    )
    branch.unlock("all")
    assert verdict(branch) == ([], ["tests/off.py", A, B, C])


@pytest.mark.parametrize("text", ["a = 1\n", "a = 2\n"])
def test_a_record_excuses_no_later_lift(branch, text):
    assert verdict(rewrite(branch, A, text)) == ([], [A])
    relocked = branch.read(LOCKS)
    assert verdict(lift_by_hand(branch, A)) == ([A], [A])
    branch.write({LOCKS: relocked}).commit("relocked")
    assert verdict(lift_by_hand(branch, A), "--base", "relocked") == ([A], [])


def test_a_lock_that_the_branch_itself_set_is_held_too(branch):
    branch.write({"test_new.py": ""}).kit("lock", "test_new.py")
    lift_by_hand(branch.commit(), "test_new.py").commit()
    assert verdict(branch) == (["test_new.py"], [])


def test_what_the_base_did_since_is_not_the_branchs_and_the_two_merge(branch):
    rewrite(branch, A, "a = 2\n").commit().git("checkout", "-q", "main")
    rewrite(branch, C, "c = 2\n").commit()
    lift_by_hand(branch, C).write({"data/orders.csv": ""}).commit().git("checkout", "-q", "work")
    assert verdict(branch) == ([], [A])
    branch.git("checkout", "-q", "main")
    branch.git("revert", "--no-edit", "HEAD")
    branch.git("checkout", "-q", "work")
    branch.git("merge", "--no-edit", "main")
    assert verdict(branch) == ([], [A])


def test_a_merge_that_drops_the_other_sides_lock_fails(branch):
    rewrite(branch, A, "a = 2\n").commit().git("checkout", "-q", "main")
    rewrite(branch, A, "a = 3\n").commit().git("checkout", "-q", "work")
    branch.git("merge", "--no-edit", "-s", "ours", "main")
    assert verdict(branch) == ([A], [A])
    branch.unlock(A)
    assert verdict(branch) == ([], [A])


def test_staged_judges_the_index(branch):
    rewrite(branch, A, "a = 2\n").git("add", A)
    assert verdict(branch, "--staged") == ([A], [])
    branch.git("add", LOCKS)
    assert verdict(branch, "--staged") == ([], [A])
    branch.git("rm", "-q", "--cached", LOCKS)
    assert verdict(branch, "--staged") == ([A, B, C], [])


@pytest.mark.parametrize(("script", "paths"), [(f"echo >> {A}", [A]), (f"rm {LOCKS}", [A, B, C])])
def test_accepting_a_scripts_change_leaves_a_record(branch, script, paths):
    branch.write({"../edit.sh": script}).bash("sh ../edit.sh")
    branch.unlock()
    assert verdict(branch) == ([], paths)


def test_a_broken_file_at_the_base_hides_no_lock(branch):
    good = branch.read(LOCKS)
    branch.write({LOCKS: "<<<<<<< HEAD\n"}).commit("broken").write({LOCKS: good})
    assert verdict(lift_by_hand(branch, A), "--base", "broken") == ([A], [])


def test_inputs_are_named_by_the_bases_policy_too(branch):
    branch.policy(protected=["golden/"]).write({"data/orders.csv": "", "golden/a": ""})
    assert branch.kit("verify", "--base", "main").splitlines()[:3] == [
        "Input changed: data/orders.csv",
        "Input added: golden/a",
        ".claude/guard.json drops or allows: data/",
    ]
    branch.git("mv", "data/orders.csv", "orders.csv")
    assert "Input deleted: data/orders.csv" in branch.kit("verify", "--staged")
