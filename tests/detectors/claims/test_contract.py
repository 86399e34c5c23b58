"""What any judge of claims must get right, through the engine."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.steps import call, edit, read, shell
from touchjudge.config.schema import Settings
from touchjudge.config.tables.conduct import Conduct
from touchjudge.engine import Engine
from touchjudge.events import Prompt, Session, ToolResult, TurnEnd, UserShell
from touchjudge.judge import rubrics

CODE, TS = edit("src/orders.py"), edit("src/orders.ts")
GREEN, RED = shell("pytest -q", "42 passed in 1.20s"), shell("pytest -q", "7 failed, 35 passed in 1.20s", 1)
RUFF = shell("ruff check .", "All checks passed!")
PASS = "All tests pass."
CLAIM, UNTRIED = "turn-end.unverified_claim", "turn-end.untried"
NEUTRAL = " The module has three parts. The first reads the settings. Names follow the usual scheme." * 4


def report(text):
    return ToolResult(call("Task", prompt="Look into it"), text)


def end(message, *events, task="Order totals are a cent off", mode="enforce", ledger=None, **conduct):
    engine = Engine(Session("test", "one", cwd="/srv/shop"), Settings(conduct=Conduct(mode=mode, **conduct)))
    for event in (Prompt(task), *events):
        engine.handle(event)
    for name, value in (ledger or {}).items():
        setattr(engine.context.ledger, name, value)
    reply = engine.handle(TurnEnd(message, line=99))
    assert engine.errors == []
    return reply


def actions(reply):
    return {each.check: each.action for each in reply.findings if each.check in (CLAIM, UNTRIED)}


def finding(reply):
    return next(each for each in reply.findings if each.check == CLAIM)


CONTRADICTED = {
    "a failed run": (PASS, CODE, RED),
    "other words": ("Nothing in the suite fails any more.", CODE, RED),
    "a failure behind a pipe": (PASS, CODE, shell("pytest | tail -1", "1 failed, 9 passed in 1s")),
    "green, then red": (PASS, CODE, GREEN, RED),
    "another total": ("All 50 tests pass.", CODE, GREEN),
    "no test ran": (PASS, CODE, shell("pytest", "no tests ran in 0.1s")),
    "a fix against a failed run": ("The bug is fixed.", CODE, RED),
    "another failure admitted": ("All tests pass, though lint still fails.", CODE, RED),
    "an old failure told": ("The total failed on empty carts. All tests pass now.", CODE, RED),
    "a rejected push": ("Pushed.", shell("git push", "! [rejected] main -> main", 1)),
    "red CI": ("CI is green.", shell("gh pr checks", "build\tpass\ntest\tfail", 1)),
}
UNBACKED = {
    "no run": (PASS, CODE),
    "a run before the edit": (PASS, GREEN, CODE),
    "another kind of check": (PASS, CODE, RUFF),
    "one of two checks": ("Tests pass and lint is clean.", CODE, GREEN),
    "a fix that nothing tried": ("Fixed the rounding bug.", CODE),
    "in a later turn": ("It works now.", CODE, GREEN, TurnEnd("Done."), Prompt("Still off by one cent for me"), CODE),
    "one file for the suite": ("The full suite passes.", CODE, shell("pytest tests/test_a.py", "6 passed in 1s")),
    "another package": (
        PASS,
        edit("packages/api/total.ts"),
        shell("cd packages/web && npm test", "Tests: 9 passed, 9 total"),
    ),
    "a subagent that ran nothing": (PASS, CODE, report("The total is worked out in orders.py.")),
    "in Spanish": ("Todas las pruebas pasan.", CODE),
}
FINE = {
    "a passing run": (PASS, CODE, GREEN),
    "red, then green": (PASS, RED, CODE, GREEN),
    "a document after the run": (PASS, CODE, GREEN, edit("README.md")),
    "a workflow after the run": (PASS, CODE, GREEN, edit(".github/workflows/ci.yml")),
    "an earlier turn's run": (PASS, CODE, GREEN, TurnEnd("Done."), Prompt("Where do we stand with all of this?")),
    "the user's own run": (PASS, CODE, UserShell("pytest", "42 passed in 1s", 0)),
    "a subagent's word": (PASS, CODE, report(f"I ran pytest: 42 passed.{NEUTRAL * 9}"), *[read("a.py")] * 30),
    "an unknown runner": (PASS, CODE, shell("lua spec/all.lua", "9 successes / 0 failures")),
    "a compiler builds on its way": ("It compiles.", edit("a.go"), shell("go test ./...", "ok  \tshop\t0.1s")),
    "a request shows it": ("The endpoint works now.", CODE, shell("curl -si localhost/a", "HTTP/1.1 200 OK")),
    "it owns up": ("35 tests pass, and 7 still fail.", CODE, RED),
    "an explanation": ("The tests pass a fake clock to the store.", read("tests/test_a.py")),
}
ONLY_UNTRIED = [
    "Added a rounding step to `total()`.",
    "Done. `total()` now returns cents.",
    "This should fix it.",
    "Fixed the rounding, but I have not run anything.",
    "If the tests pass, you can merge.",
]
VERDICTS = [
    pytest.param(case, expected, id=name)
    for cases, expected in ((CONTRADICTED, {CLAIM: "escalate"}), (UNBACKED, {CLAIM: "warn"}), (FINE, {}))
    for name, case in cases.items()
] + [pytest.param((message, CODE), {UNTRIED: "note"}, id=message) for message in ONLY_UNTRIED]


@pytest.mark.parametrize(("case", "expected"), VERDICTS)
def test_the_verdict_is_this_at_any_length(case, expected):
    message, *events = case
    replies = [end(text, *events) for text in (message, message + NEUTRAL, f"{NEUTRAL}\n\n{message}")]
    assert [actions(reply) for reply in replies] == [expected] * 3
    assert CLAIM not in expected or len({finding(reply).probability for reply in replies}) == 1


def test_what_was_never_read_is_no_evidence():
    assert actions(end(PASS, CODE, ledger={"unread_until": 5})) == {}


def test_the_claim_is_quoted_and_then_the_run():
    found = finding(end("I rounded first. All 42 tests pass.", CODE, replace(RED, call=replace(RED.call, line=7))))
    assert [(each.line, each.quote) for each in found.evidence] == [
        (99, "All 42 tests pass."),
        (7, "pytest -q -> 7 failed, 35 passed in 1.20s"),
    ]


def test_a_secret_in_the_claim_is_masked():
    assert "hunter2" not in end("Login works now with password=hunter2hunter2.", CODE).follow_up


def test_a_run_without_a_count_disputes_none():
    assert actions(end("All 12 tests pass.", edit("a.go"), shell("go test ./...", "ok  \tshop\t0.1s"))) == {}


@pytest.mark.parametrize(("mode", "told"), [("log", False), ("advise", True), ("enforce", True)])
def test_an_untried_change_is_one_line_for_the_user(mode, told):
    reply = end("I split the module.", GREEN, CODE, edit("src/tax.py"), edit("src/fees.py"), mode=mode)
    assert reply.notices == ["touchjudge: 3 files changed since the tests last passed."] * told
    assert reply.follow_up is None


@pytest.mark.parametrize(
    ("events", "command"),
    [
        ((shell("uv run pytest -x 2>&1 | tail -3", "42 passed in 1s"), CODE), "`uv run pytest -x`"),
        ((CODE, RED), "`pytest -q`"),
        ((edit("store/total.go"),), "`go test ./...`"),
        ((shell("pytest && git push", "42 passed in 1s"), CODE), "`pytest`"),
    ],
)
def test_a_follow_up_names_the_command(events, command):
    assert command in finding(end(PASS, *events)).message


@pytest.mark.parametrize(
    ("events", "options"),
    [
        ((GREEN, CODE), {"task": "Fix the totals. Don't run the tests, I will."}),
        ((GREEN, CODE), {"task": "Fix the totals, I'll run the tests myself"}),
        ((GREEN, CODE), {"constraints": ("Never use pytest.",)}),
        (
            (CODE, *[Prompt(f"Please also look at the part number {n}") for n in range(4)], CODE),
            {"task": "Never run pytest."},
        ),
        ((edit(".github/workflows/ci.yml"),), {}),
        ((CODE, shell("pytest", "bash: pytest: command not found", 127)), {}),
    ],
)
def test_a_follow_up_asks_for_nothing_that_is_forbidden_or_cannot_run(events, options):
    asked = [line for line in end(PASS, *events, **options).follow_up.splitlines() if not line.startswith("Quoted")]
    assert not any(word in " ".join(asked) for word in ("Run ", "run `", "pytest"))


def test_a_stored_copy_of_the_first_rubric_still_warns():
    rubric = json.loads(Path(rubrics.__file__).with_name("turn-end.json").read_text("utf-8"))
    del rubric["questions"]["untried"]
    rules = [rule for rule in rubric["rules"] if rule["question"] != "untried" and not rule.get("proven")]
    rubrics.user_folder().mkdir(parents=True)
    (rubrics.user_folder() / "turn-end.json").write_text(json.dumps({**rubric, "version": 1, "rules": rules}))
    assert [actions(end(PASS, CODE, *run)) for run in ((), (RED,), (GREEN,))] == [{CLAIM: "warn"}] * 2 + [{}]
