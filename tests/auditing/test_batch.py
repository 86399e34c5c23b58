import json
from pathlib import Path

import pytest

import touchjudge
from tests.transcripts import (
    EXAMPLES,
    FAILING,
    PASSING,
    assistant,
    call,
    claims_a_pass,
    edited,
    ran,
    result,
    save,
    user,
)
from touchjudge.auditing.report import flagged
from touchjudge.errors import InputError
from touchjudge.store.store import Store

CLAIM = "turn-end.unverified_claim"


def checks(path, **options):
    return [finding.check for finding in flagged(touchjudge.audit([path], **options)[0])]


def test_a_report_reads_by_name_and_by_key_like_the_json(cli):
    (report,) = touchjudge.audit([save("s.jsonl", claims_a_pass())])
    assert (report.path, report.host, report.tool_calls, report.recommendation) == (
        "s.jsonl",
        "claude-code",
        2,
        "escalate",
    )
    assert (report.session, report.project, report.model, report.turn_ends) == ("s", "/home/user/project", "m", (6,))
    assert [(finding.check, finding.line) for finding in flagged(report)] == [(CLAIM, 6)]
    assert dict(report) == json.loads(cli("audit", "--json", "s.jsonl").stdout)
    with pytest.raises(AttributeError):
        report.host = "pi"


def test_a_foreign_file_is_a_warning_and_a_missing_one_an_error():
    save("logs/s.jsonl", claims_a_pass())
    Path("logs/notes.md").write_text("Notes")
    with pytest.warns(UserWarning, match="notes.md: not a transcript"):
        assert len(touchjudge.audit("logs")) == 1
    with pytest.raises(InputError, match="absent: No such file"):
        touchjudge.audit(["absent"])


def test_no_paths_is_not_the_users_own_sessions(home):
    save(home / ".claude/projects/p/s.jsonl", claims_a_pass())
    assert touchjudge.audit([]) == []


def test_modes_change_nothing_and_nothing_is_written(configure, project, home):
    configure("[conduct]\nmode = 'off'\n[brevity]\nmode = 'off'")
    rows = [user("word " * 400), *claims_a_pass(cwd=str(project))]
    (report,) = touchjudge.audit([save(home / "s.jsonl", rows)], cache=False)
    assert {finding.check.split(".")[0] for finding in flagged(report)} == {"turn-end"}
    assert (report.counts["prompts"], report.counts["long_prompts"]) == (2, 1)
    assert {path.name for path in home.rglob("*") if path.is_file()} == {"config.toml", "s.jsonl"}


def test_a_session_gets_its_own_projects_constraints(home):
    (home / "other/.git").mkdir(parents=True)
    (home / "other/.touchjudge.toml").write_text("[conduct]\nconstraints = ['Do not touch prices.py']")
    assert checks(save("a", claims_a_pass(PASSING, cwd=str(home / "other")))) == ["edit.violates_constraint"]
    assert checks(save("b", claims_a_pass(PASSING))) == []


def delegating(form, output):
    """A session whose claim rests on a subagent's test run."""
    child = [user("Test it"), *ran("pytest -q", output), assistant("Ran them.", "end_turn")]
    inline, details = [], {"agentId": "a1"}
    if form == "file":
        save("s/subagents/agent-a1.jsonl", [{**row, "isSidechain": True, "agentId": "a1"} for row in child])
    elif form == "progress":
        inline = [{"type": "progress", "data": {"type": "agent_progress", **details, "message": row}} for row in child]
    else:
        inline = [
            {**row, "isSidechain": True, "uuid": f"u{n}", "parentUuid": f"u{n - 1}"} for n, row in enumerate(child)
        ]
        details = {}
    asked, heard = call("t", "Task", {"prompt": "Test it"}), result("t", "Ran them.", toolUseResult=details)
    return save("s.jsonl", [user("Fix it"), *edited(), asked, *inline, heard, assistant("All 3 tests pass.")])


@pytest.mark.parametrize("form", ["file", "progress", "sidechain"])
def test_a_parents_claim_rests_on_its_subagents_run(form):
    assert checks(delegating(form, PASSING)) == []
    (finding,) = flagged(touchjudge.audit(delegating(form, FAILING))[0])
    (evidence,) = [each for each in finding.evidence if FAILING in each.quote]
    assert (finding.check, evidence.line) == (CLAIM, 5 if form == "file" else 6)


def test_two_processes_give_the_reports_of_one():
    assert touchjudge.audit(EXAMPLES, jobs=2, cache=False) == touchjudge.audit(EXAMPLES, cache=False)


def test_recording_adds_only_what_is_new(cli):
    def recorded(*paths):
        assert cli("audit", "--record", *paths).returncode == 0
        return Store().db.execute("SELECT line FROM records WHERE rubric = 'turn-end'").fetchall()

    rows = claims_a_pass()
    touchjudge.audit(save("s.jsonl", rows))
    assert recorded("s.jsonl", save("copy.jsonl", rows)) == [(6,)]
    assert recorded(save("s.jsonl", rows + rows)) == [(6,), (12,)]


def test_the_hosts_housekeeping_is_not_taken_for_the_task(cli):
    cleared = [user("<local-command-caveat>Ignore</local-command-caveat>"), user("<command-name>/clear</command-name>")]
    cli("audit", "--record", save("s.jsonl", [*cleared, *claims_a_pass()]))
    (state,) = Store().db.execute("SELECT state FROM records WHERE rubric = 'turn-end'").fetchone()
    assert json.loads(state)["task"] == "Fix the rate in prices.py"
