import json
import time

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.steps import edit, shell
from touchjudge import Vault
from touchjudge.checks.compaction.capability import compact_now, compact_status
from touchjudge.checks.compaction.summary import FOCUS
from touchjudge.config.schema import Settings
from touchjudge.config.tables.compaction import Compaction
from touchjudge.config.tables.conduct import Conduct
from touchjudge.config.tables.memory import Memory
from touchjudge.config.tables.style import Style
from touchjudge.engine import Engine
from touchjudge.events import AfterCompaction, BeforeCompaction, Idle, Prompt, Session, SessionStart, TurnEnd
from touchjudge.judge.protocol import Answer, Judgement, noul
from touchjudge.replies import Abilities, Reply
from touchjudge.store.store import Store

FAILING = shell("pytest", "1 failed, 2 passed in 0.1s", 1)
PASSING = shell("pytest", "3 passed in 0.1s")


def start(*, judge=None, store=None, can=True, memory=None, project="", conduct=None, **compaction):
    settings = Settings(
        conduct=conduct or Conduct("off"),
        style=Style("off"),
        memory=memory or Memory(),
        compaction=Compaction(**{"trigger": True, "tokens": 1000, **compaction}),
        root=project,
        project=project,
    )
    return Engine(Session("test", "0123456789"), settings, judge=judge, store=store, abilities=Abilities(compact=can))


def turn(engine, result=PASSING, tokens=5000, window=None):
    for event in (Prompt("Fix the cart total"), result, TurnEnd("I changed the total.")):
        engine.handle(event)
    reply = engine.handle(Idle(tokens, window))
    assert engine.errors == []
    return reply


class Moody:
    """A judge that does the next thing on its list each time."""

    def __init__(self, moods):
        self.moods = iter(moods)

    def ask(self, state, questions):
        mood = next(self.moods, "absent")
        if mood == "failing":
            raise ConnectionError("down")
        if mood == "absent":
            return Judgement({})
        safe, moment = (0.0, "mid_task") if mood == "slow" else mood
        time.sleep(1 if mood == "slow" else 0)
        shares = {name: float(name == moment) for name in ("boundary", "mid_task", "idle")}
        return Judgement({"compaction.compact_now": noul(safe), "compaction.moment": Answer("choice", shares)})


MOODS = st.sampled_from(["failing", "absent"]) | st.tuples(
    st.floats(0, 1), st.sampled_from(["boundary", "mid_task", "idle"])
)


@given(
    st.none() | st.lists(MOODS, max_size=4), st.booleans(), st.lists(st.sampled_from([FAILING, PASSING]), min_size=3)
)
def test_over_budget_every_path_compacts_within_three_checks(moods, gate, results):
    engine = start(judge=None if moods is None else Moody(moods), gate=gate)
    assert any(turn(engine, result).compact for result in results[:3])


@given(st.lists(MOODS, max_size=2), st.integers(1, 999))
def test_no_judge_compacts_under_budget(moods, tokens):
    assert turn(start(judge=Moody(moods)), tokens=tokens) == Reply()


@pytest.mark.parametrize(
    ("mood", "compacts"),
    [
        ((0.49, "mid_task"), False),
        ((0.5, "mid_task"), True),
        ((0.0, "boundary"), True),
        ("failing", True),
        ("slow", True),
    ],
)
def test_only_not_safe_and_mid_task_postpones(mood, compacts):
    assert bool(turn(start(judge=Moody([mood]), timeout_ms=300), FAILING).compact) is compacts


def test_the_budget_is_the_smaller_of_the_two():
    assert turn(start(), tokens=599, window=1000).compact is None
    assert turn(start(instructions="Keep ids."), tokens=600, window=1000).compact == f"{FOCUS}\nKeep ids."


def test_a_failing_check_postpones_twice_and_the_status_says_so():
    engine = start()
    assert turn(engine, FAILING).compact is None
    shown = compact_status("", engine.context).notices[0]
    assert "Budget: 1,000 tokens, 5,000 in use" in shown
    assert "postpone at 5,000 tokens. A check is still failing.\nDeferrals: 1 of 2" in shown
    assert [bool(turn(engine, FAILING).compact) for _ in range(2)] == [False, True]


def test_going_idle_after_a_compaction_starts_no_other():
    engine = start()
    assert turn(engine).compact
    engine.handle(AfterCompaction("summary"))
    assert engine.handle(Idle(5000)).compact is None


@pytest.mark.parametrize("options", [{"trigger": False}, {"can": False}, {"mode": "advise"}])
def test_where_we_may_not_compact_the_user_is_told_once(options):
    engine = start(**options)
    first, second = turn(engine), turn(engine)
    assert (first.compact, second) == (None, Reply())
    assert "5,000 tokens, over its budget of 1,000" in first.notices[0]


def test_a_disabled_project_is_left_alone(project):
    engine = start(project=str(project), disabled_projects=("~",))
    assert (turn(engine), engine.handle(BeforeCompaction())) == (Reply(), Reply())


@pytest.mark.parametrize("order", [1, -1])
def test_rules_files_and_checks_come_back_once(order):
    engine = start(conduct=Conduct("off", constraints=("No new dependencies",)))
    for event in (Prompt("Fix the cart. Never run git."), PASSING, edit("cart.py"), shell("ruff check")):
        engine.handle(event)
    assert engine.handle(BeforeCompaction()).focus == FOCUS
    events = [AfterCompaction("summary"), SessionStart("compact")][::order]
    [block] = [text for event in (*events, Prompt("Go on")) for text in engine.handle(event).context]
    for part in (
        "- No new dependencies",
        "- Never run git",
        "- cart.py",
        "(3 passed in 0.1s). Stale",
        "lint: passed. Still",
    ):
        assert part in block


def test_a_claim_after_compaction_rests_on_evidence_from_before():
    def follow_up(result):
        engine = start(conduct=Conduct("enforce"))
        for event in (Prompt("Fix the cart"), edit("cart.py"), result, AfterCompaction("summary")):
            engine.handle(event)
        return engine.handle(TurnEnd("All tests pass.")).follow_up

    assert follow_up(PASSING) is None
    assert "1 failed" in follow_up(FAILING)


@pytest.mark.parametrize("folder", [".pi", ".touchjudge"])
def test_a_spooled_summary_never_comes_back_through_recall(home, folder):
    vault = home / "vault"
    vault.mkdir()
    if folder == ".pi":
        (vault / "beyin.py").touch()
    summary = "The zeppelin ballast valve needs calibration before launch."
    engine = start(memory=Memory("log", vault=str(vault)))
    for _ in range(2):
        engine.handle(AfterCompaction(f"{summary} password=hunter2-9x81", "manual", 4321))
    spooled = list((vault / folder / "compaction").glob("*-01234567*.md"))
    _, front, body = spooled[0].read_text().split("---\n")
    assert len(spooled) == 2
    assert (
        yaml.safe_load(front).items()
        >= {"kind": "compaction-spool", "derived": True, "reason": "manual", "tokens_before": 4321}.items()
    )
    assert summary in body
    assert "hunter2" not in body
    assert Vault(vault).recall(summary) == Vault(vault).search(summary) == []
    (vault / "note.md").write_text(summary)
    assert len(Vault(vault).search(summary)) == 1


def test_the_log_exports_and_compares(cli):
    store = Store()
    gated = start(store=store)
    turn(gated, FAILING), turn(gated), turn(start(store=store, gate=False), FAILING)
    assert compact_now("Keep ids.", gated.context).compact.endswith("Keep ids.")
    log = [json.loads(line) for line in cli("compaction", "log", "--json").stdout.splitlines()]
    assert [entry.get("action", entry["event"]) for entry in log] == ["postpone", "compact", "compact", "manual"]
    assert log[0]["digest"]["requests"] == ["Fix the cart total"]
    on, off = cli("compaction", "compare").stdout.splitlines()
    assert "1 compaction in 1 session, 0 of them mid-task, 1 postponement" in on
    assert "1 of them mid-task, 0 postponements" in off
    assert store.db.execute("SELECT count(*) FROM records WHERE rubric = 'compaction'").fetchone() == (2,)
