"""/next: which step it takes, the kinds of proof, and how it ends."""

import pytest

from support.day import Day

OLD = "def tax(n):\n    return n // 10\n"
TAX_TEST = "import shop\n\n\ndef test_tax():\n    assert shop.tax(710) == 71\n"
FEE = {
    "fee.py": "def fee():\n    return 5\n",
    "tests/test_fee.py": "import fee\n\n\ndef test_fee():\n    assert fee.fee() == 5\n",
}
FEE_STEP = "- [ ] 1. Charge a fee\n  - Tests: tests/test_fee.py\n  - Paths: fee.py\n"
TAX_DETAILS = "\n  - Tests: tests/test_tax.py\n  - Paths: shop.py\n"


@pytest.fixture
def shop(project):
    project.write({"shop.py": OLD, "tests/test_tax.py": TAX_TEST, "conftest.py": ""})
    return Day(project.path, project.env).at_minute(0).commit()


def start(shop, plan, typed="/next"):
    shop.append("PLAN.md", plan).commit().type(typed)
    return shop.kit("check")


def finish(shop):
    """Return the report that the person is shown."""
    shop.review()
    assert "Next step: finished" in shop.kit("check", "--commit", "The step")
    assert shop.git("status", "--porcelain") == ""
    return shop.stop("Done.").shown


def test_one_call_commits_checks_and_ticks_and_the_person_gets_a_report(shop):
    start(shop, FEE_STEP)
    before = shop.git("rev-parse", "HEAD")
    shop.edit(FEE)
    assert "Nothing was committed" in shop.kit("check", "--commit", "The step", status=1)
    report = finish(shop)
    assert "Proven: 1. Charge a fee." in report and "The reviewer passed fee.py" in report
    assert shop.git("log", "--format=%s", f"{before}..") == "The step"
    assert shop.git("rev-parse", "HEAD")[:10] in report and "[x] 1." in shop.read("PLAN.md")


def test_after_the_agents_own_commit_the_tick_is_committed_in_their_style(shop):
    start(shop, FEE_STEP)
    shop.edit(FEE)
    shop.review()
    shop.bash("git add -A && git commit -qm 'feat: charge a fee'")
    shop.kit("check")
    assert shop.git("log", "-1", "--format=%s") == "docs: tick step 1"
    assert shop.git("status", "--porcelain") == ""


def test_a_number_chooses_the_step(shop):
    plan = f"- [ ] 2. Round{TAX_DETAILS}- [ ] 3. Cap{TAX_DETAILS}  - After: 1\n- [x] 4. Old\n"
    shop.append("PLAN.md", FEE_STEP + plan).commit()
    assert "no open step 4. Open: 1, 2, 3" in shop.type("/next 4").shown
    assert "comes after step 1" in shop.type("/next step 3").shown
    assert "The step is 2. Round" in shop.type("/next 2").told
    assert "Step 2. Round" in shop.kit("check")
    assert "Step 2 is being built" in shop.type("/next 1").shown
    shop.type("/step abandon")
    shop.type("/next 2 decimals are enough")
    assert "Step 1. Charge" in shop.kit("check")


def test_a_teammates_step_is_built_only_when_it_is_named(shop):
    shop.append("PLAN.md", FEE_STEP + "  - Owner: Sam\n").commit().type("/next")
    assert "Step 1 is Sam's" in shop.fails()
    shop.type("/next 1")
    assert "Step 1. Charge" in shop.kit("check")


@pytest.mark.parametrize(
    "details", ["  - Paths: docs/\n", "  - Tests: none\n  - Paths: README.md, docs/tax.md\n"]
)
def test_a_document_needs_no_test_and_is_not_called_proven(shop, details):
    start(shop, f"- [ ] 1. Explain the tax\n{details}")
    assert "Nothing is written yet" in shop.fails()
    shop.edit({"docs/tax.md": "A tenth.\n"})
    report = finish(shop)
    assert "Written, with no test to prove it: 1." in report and "Proven" not in report


def test_code_cannot_pass_as_a_document(shop):
    start(shop, "- [ ] 1. Explain the tax\n  - Paths: shop.py\n  - Proof: document\n")
    assert "it changes code too: shop.py" in shop.write({"shop.py": OLD + "X = 1\n"}).fails()


@pytest.mark.parametrize(
    "step", [f"Refactor the tax{TAX_DETAILS}", f"Name the rate{TAX_DETAILS}  - Proof: refactor\n"]
)
def test_a_refactoring_keeps_its_tests_passing_and_is_not_called_proven(shop, step):
    start(shop, f"- [ ] 1. {step}")
    assert "No code has changed yet" in shop.fails()
    assert "test_tax fails" in shop.write({"shop.py": OLD.replace("10", "9")}).fails()
    shop.edit({"shop.py": "RATE = 10\n" + OLD.replace("10", "RATE")})
    report = finish(shop)
    assert "Restructured, and its tests still pass: 1." in report and "Proven" not in report


def test_a_refactoring_may_rename_and_may_not_change_an_answer_or_drop_a_test(shop):
    zero = "\n\ndef test_zero():\n    assert shop.tax(0) == 0\n"
    start(shop.append("tests/test_tax.py", zero), f"- [ ] 1. Refactor the tax{TAX_DETAILS}")
    more = {
        "shop.py": OLD.replace("10", "10 + 1"),
        "tests/test_tax.py": TAX_TEST.replace("= 71", "= 72"),
    }
    assert "test_tax expects another answer" in shop.write(more).fails()
    fewer = {"shop.py": OLD.replace("10", "10 or 1"), "tests/test_tax.py": TAX_TEST}
    assert "gone or not passing: tests/test_tax.py::test_zero" in shop.write(fewer).fails()
    renamed = (TAX_TEST + zero).replace("shop.tax", "shop.vat")
    shop.edit({"shop.py": OLD.replace("tax", "vat"), "tests/test_tax.py": renamed})
    report = finish(shop)
    assert "These tests were edited with it" in report and "Proven" not in report


def test_source_that_git_ignores_is_not_taken_for_committed(shop):
    start(shop.write({".gitignore": "lib/\n"}), FEE_STEP.replace("Paths:", "Paths: lib/,"))
    shop.edit({**FEE, "lib/fees.py": FEE["fee.py"], "fee.py": "from lib.fees import fee\n"})
    shop.review()
    assert "git ignores lib/fees.py" in shop.kit("check", "--commit", "The step", status=1)


def test_a_persons_notes_staged_work_and_merge_are_left_alone(shop):
    start(shop, FEE_STEP)
    shop.edit(FEE)
    shop.append("NOTES.md", "Private.\n").write({"mine.py": "x = 1\n"}).git("add", "mine.py")
    shop.review()
    shop.write({".git/MERGE_HEAD": shop.git("rev-parse", "HEAD")})
    assert "middle of a merge" in shop.kit("check", "--commit", "The step", status=1)
    (shop / ".git/MERGE_HEAD").unlink()
    shop.kit("check", "--commit", "The step")
    assert shop.git("status", "--porcelain") == "M NOTES.md\nA  mine.py"


def test_a_git_hook_that_rewrites_a_file_leaves_nothing_staged(shop):
    start(shop, FEE_STEP)
    hook = "#!/bin/sh\necho Charged > fee.md; git add fee.md\n"
    shop.write({".git/hooks/pre-commit": hook}).run("chmod", "+x", ".git/hooks/pre-commit")
    shop.edit({**FEE, "fee.md": "charged\n"})
    assert "Proven" in finish(shop)


def test_a_feature_with_only_old_tests_is_not_taken_for_a_refactoring(shop):
    start(shop, f"- [ ] 1. Split the bill{TAX_DETAILS}")
    said = shop.write({"shop.py": OLD + "X = 1\n"}).fails()
    assert "they prove nothing" in said and "Proof: refactoring" in said
    shop.type("/step override it is enough")
    report = finish(shop)
    assert "Accepted without full proof: 1." in report and "Proven" not in report


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_step_that_was_built_before_it_was_typed_is_proved_and_reviewed(shop, is_committed):
    shop.append("PLAN.md", FEE_STEP).commit().write(FEE)
    if is_committed:
        shop.commit()
    shop.type("/next")
    assert "This step is built already" in shop.kit("check")
    assert "No review verdict for this diff (fee.py" in shop.fails()
    assert "Proven: 1." in finish(shop)


def test_earlier_work_is_found_behind_a_later_commit(shop):
    shop.write(FEE).commit().append("fee.py", "# In cents.\n")
    assert "built already" in start(shop, FEE_STEP + "  - Proof: built earlier\n")


def test_work_that_is_as_old_as_the_plan_counts_only_if_the_plan_says_so(shop):
    start(shop.write(FEE), FEE_STEP)
    shop.review()
    assert "Proof: built earlier" in shop.fails()
    shop.edit({"PLAN.md": shop.read("PLAN.md") + "  - Proof: built earlier\n"})
    assert "No review verdict" in shop.fails()
    report = finish(shop)
    assert "It was built earlier, in commit" in report and "Proven" not in report


def test_an_unbuilt_step_is_not_proved_by_another_steps_work(shop):
    shop.append("PLAN.md", FEE_STEP + FEE_STEP.replace("1. Charge a", "2. Waive the")).commit()
    shop.write(FEE).replace("PLAN.md", "[ ] 1", "[x] 1").commit().type("/next")
    shop.kit("check")
    assert "they prove nothing" in shop.fails()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"fee.py": FEE["fee.py"] + 'KEY = "AKIA' + 'Q3ZR7TLM2WXB5NVD"\n'}, "fee.py:3"),
        ({".git/hooks/pre-commit": "#!/bin/sh\necho no tabs; exit 1\n"}, "no tabs"),
        (
            {".claude/settings.local.json": '{"permissions": {"deny": ["Bash(git commit:*)"]}}'},
            "deny",
        ),
    ],
)
def test_the_kits_commit_obeys_what_binds_git_commit(shop, files, cause):
    start(shop, FEE_STEP)
    before = shop.git("rev-parse", "HEAD")
    shop.write(FEE).write(files).run("chmod", "-R", "+x", ".git/hooks")
    shop.review()
    assert cause in shop.kit("check", "--commit", "The step", status=1)
    assert shop.git("rev-parse", "HEAD") == before and "fee" not in shop.git("ls-files")


def test_a_commit_needs_the_persons_permission_until_they_allow_it(shop):
    start(shop, FEE_STEP)
    kit = f"python3 {shop}/.claude/hooks/kit.py"
    commit = f'{kit} check --commit "The step"'
    assert shop.offer(commit).verdict == shop.offer(f"{kit} note tried x && {commit}").verdict == ""
    shop.type("/step allow")
    assert shop.offer(commit).verdict == "allow"


def test_the_reviewer_sees_a_steps_prose_and_a_blocker_there_can_be_fixed_there(shop):
    start(shop, FEE_STEP)
    shop.edit({**FEE, "README.md": "The fee is 4.\n"})
    shop.review("BLOCKER: README.md:1 the fee is 5\nVERDICT: block")
    [diff] = (shop / ".claude/agent-starter.local").glob("review-*.diff")
    assert "+The fee is 4." in diff.read_text()
    assert "Nothing has changed since a review" in shop.review()
    assert "found blockers" in shop.fails()
    shop.edit({"README.md": "The fee is 5.\n"})
    assert "- README.md:1 the fee is 5" in shop.review()
    assert "Next step: finished" in shop.kit("check", "--commit", "The step")


def test_editing_and_committing_a_persons_file_in_one_command_discards_nothing(shop):
    shop.bash("touch first.py")
    shop.append("shop.py", "MINE = 1\n")
    reply = shop.bash("echo 'ADDED = 2' >> shop.py && git commit -qam more")
    assert "discarded" not in reply.shown
    shop.append("shop.py", "MINE_TOO = 1\n")
    assert "discarded" in shop.bash("echo 'NEW = 3' > shop.py && git commit -qam less").shown
