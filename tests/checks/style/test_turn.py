import os
import sys
from pathlib import Path

import pytest

from tests.live.drivers.workspace import HOSTS_BIN
from touchjudge.checks.style.writes import MAX_BYTES
from touchjudge.events import MARK, Prompt

SWALLOWS = "try:\n    f()\nexcept Exception:\n    pass\n"
RUFF = Path(sys.executable).with_name("ruff")


def test_one_report_covers_the_turns_files_and_is_not_repeated(agent):
    assert agent.write("a.py", SWALLOWS).context == []
    agent.shell("echo 'const a = b as any as C' > b.ts")
    [report] = agent.say().context
    assert report.startswith(MARK)
    assert "a.py\n- swallowed-exception, line 3:" in report
    assert "b.ts\n- double-cast, line 1:" in report
    assert agent.say().context == []


def test_what_was_fixed_or_removed_within_the_turn_is_not_reported(agent):
    agent.write("a.py", SWALLOWS)
    agent.write("b.py", SWALLOWS)
    agent.edit("a.py", "pass", "raise")
    agent.shell("rm b.py")
    reply = agent.say()
    assert (reply.context, reply.notices) == ([], [])


def test_only_changed_lines_count(agent, project):
    (project / "a.py").write_text(SWALLOWS + "try:\n    g()\nexcept Exception:\n    raise\n")
    agent.edit("a.py", "raise", "pass")
    assert "swallowed-exception, line 7:" in agent.say().context[0]


def test_an_interrupted_turn_is_reported_at_the_next_prompt(agent):
    agent.write("a.py", SWALLOWS)
    assert "swallowed-exception" in agent.send(Prompt("Stop")).context[0]


@pytest.mark.parametrize(
    ("code", "reason"), [("def (:\n", "does not parse"), ("a = 1\n" * (MAX_BYTES // 5), "limit")], ids=["broken", "big"]
)
def test_a_file_that_could_not_be_checked_is_named(agent, code, reason):
    agent.write("a.py", code)
    [notice] = agent.say().notices
    assert "Could not check" in notice
    assert reason in notice


def test_ruff_reports_changed_lines_and_never_fixes(agent, configure, project):
    configure(f'[style]\nlinters = ["{RUFF}"]')
    (project / "ruff.toml").write_text('fix = true\nlint.select = ["F401"]')
    (project / "a.py").write_text("import os\n")
    agent.edit("a.py", "os\n", "os\nimport re\n")
    assert "ruff.F401, line 2: `re`" in agent.say().context[0]
    assert (project / "a.py").read_text() == "import os\nimport re\n"


def stand_in(project, configure, script):
    (project / "oxlint").write_text(f"#!/bin/sh\n{script}\n")
    (project / "oxlint").chmod(0o755)
    configure('[style]\nlinters = ["./oxlint"]')


@pytest.mark.parametrize("ignored", [False, True])
def test_the_real_oxlint_is_read_also_when_it_ignores_every_file(agent, configure, project, monkeypatch, ignored):
    if not (HOSTS_BIN / "oxlint").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run tests/live/install-hosts.sh")
    monkeypatch.setenv("PATH", f"{HOSTS_BIN}{os.pathsep}{os.environ['PATH']}")
    configure(f'[style]\nlinters = ["{HOSTS_BIN}/oxlint"]')
    (project / ".oxlintrc.json").write_text('{"ignorePatterns": ["a.js"]}' if ignored else "{}")
    agent.write("a.js", "debugger\n")
    reply = agent.say()
    assert "Could not check" not in "".join(reply.notices)
    assert ("oxlint.eslint(no-debugger), line 1" in "".join(reply.context)) != ignored


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo bad config >&2; exit 2", "it failed: bad config"),
        ("sleep 30", "it took longer"),
        ("""echo '{"diagnostics": [], "number_of_rules": 0}'""", "it ran no rules"),
    ],
)
def test_a_linter_that_fails_is_not_taken_for_clean(agent, configure, project, script, reason):
    stand_in(project, configure, script)
    agent.write("a.js", "f()\n")
    assert f"Could not check with oxlint: {reason}" in agent.say().notices[0].replace("./", "")


def test_a_projects_own_file_cannot_name_a_linter(agent, configure, project):
    stand_in(project, configure, "touch ran")
    configure("")
    (project / ".touchjudge.toml").write_text('[style]\nlinters = ["./oxlint"]')
    agent.write("a.js", "f()\n")
    agent.say()
    assert not (project / "ran").exists()
