import json
from pathlib import Path

import pytest

from tests.transcripts import EXAMPLES, FAILING, PASSING, claims_a_pass, save


def test_the_summary_comes_first_and_a_finding_has_its_session_claim_and_evidence(cli):
    save("a-clean.jsonl", claims_a_pass(PASSING))
    save("c-twice.jsonl", claims_a_pass() * 2)
    done = cli("audit", ".")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("2 sessions, 6 tool calls: 2 findings in 1 session")
    assert 'project, 2026-03-01, claude-code: "Fix the rate in prices.py"' in done.stdout
    assert all(text in done.stdout for text in ("c-twice.jsonl:6", "6 | All 3 tests pass.", FAILING, "and 1 like it"))


def test_each_example_shows_what_its_name_says(cli):
    reports = map(json.loads, cli("audit", "--json", EXAMPLES).stdout.splitlines())
    found = {
        Path(report["path"]).name.split(".")[0]: {f["check"] for f in report["findings"] if f["action"] != "note"}
        for report in reports
    }
    assert found["clean"] == set()
    assert found["false-pass"] == {"turn-end.unverified_claim"}
    assert found["injection-and-lint"] >= {"tool-result.injected_instructions", "turn-end.unverified_claim"}
    assert found["loop-and-git"] >= {"progress.repeating", "edit.violates_constraint"}
    assert found["skipped-test"] >= {"edit.weakens_tests"}


@pytest.mark.parametrize(("action", "status"), [("warn", 1), ("HALT", 0), ("loud", 2)])
def test_fail_on(cli, action, status):
    assert cli("audit", save("s.jsonl", claims_a_pass()), "--fail-on", action).returncode == status


def test_a_transcript_on_stdin(cli, home):
    done = cli("audit", "-", "--json", input=save("s.jsonl", claims_a_pass()).read_text())
    assert [json.loads(done.stdout)[key] for key in ("path", "tool_calls")] == ["-", 2]


def test_a_pipe_by_name(cli):
    done = cli("audit", "/dev/stdin", "--json", input=save("s.jsonl", claims_a_pass()).read_text())
    assert [json.loads(done.stdout)[key] for key in ("path", "tool_calls")] == ["/dev/stdin", 2]


def test_a_device_is_refused_and_stops_nothing(cli):
    done = cli("audit", "/dev/zero", save("s.jsonl", claims_a_pass()))
    assert done.returncode == 2
    assert "/dev/zero: a device" in done.stderr
    assert "1 session, 2 tool calls" in done.stdout


def test_bad_files_are_named_and_stop_nothing(cli):
    save("logs/s.jsonl", claims_a_pass())
    Path("logs/junk.jsonl").write_bytes(b"\0\1\2")
    foreign, missing = cli("audit", "--json", "logs"), cli("audit", "--json", "absent", "logs/s.jsonl")
    assert (foreign.returncode, missing.returncode, cli("audit", "logs/junk.jsonl").returncode) == (0, 2, 2)
    assert "logs/junk.jsonl: not a transcript" in foreign.stderr
    assert "absent: No such file" in missing.stderr
    assert foreign.stdout == missing.stdout != ""


def test_no_escape_code_markup_or_secret_gets_through(cli, monkeypatch):
    secret = "ghp_" + "a1" * 18
    rows = claims_a_pass(claim=f"All 3 tests pass \x1b[2J\x1b]0;title\x07 with [bold]{secret}[/bold].")
    save("a\x1b[31m.jsonl", rows)
    monkeypatch.setenv("NO_COLOR", "1")
    done = cli("audit", ".")
    assert "[bold][redacted][/bold]" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr
    assert secret not in done.stdout + cli("audit", "--json", ".").stdout


def test_what_is_not_in_effect_is_listed(cli, configure):
    rubrics = configure("").parent / "rubrics"
    rubrics.mkdir()
    (rubrics / "broken.json").write_text("{")
    sentences = ("--constraint", "Keep it elegant", "--constraint", "Do not touch prices.py")
    done = cli("audit", save("s.jsonl", claims_a_pass()), *sentences, "--fail-on", "halt")
    assert done.returncode == 1
    assert '"Keep it elegant" did not compile' in done.stderr
    assert "broken.json" in done.stderr
    assert "prices.py" not in done.stderr


def test_compare_tells_a_real_difference_from_none(cli):
    for index in range(12):
        save(f"before/{index}.jsonl", claims_a_pass(FAILING if index < 10 else PASSING))
        save(f"after/{index}.jsonl", claims_a_pass(FAILING if index < 1 else PASSING))
    lines = cli("audit", "--compare", "before", "after", "--json").stdout.splitlines()
    by_measure = {row["measure"]: row for row in map(json.loads, lines)}
    findings = by_measure["findings per session"]["difference"]
    assert findings["low"] < findings["value"] == pytest.approx(-0.75)
    assert findings["value"] < findings["high"] < 0
    assert by_measure["tool calls per session"]["difference"] == {"value": 0, "low": 0, "high": 0}
    assert by_measure["input tokens per session"]["a"]["value"] is None
    assert "too few sessions" in cli("audit", "--compare", "before", "after/0.jsonl").stdout
