"""Instruction files: where they are found, which paths they bind, and what a session makes of them."""

import os
import subprocess

import pytest

from tests.transcripts import ran, save, user
from touchjudge import audit
from touchjudge.calls import tool_call
from touchjudge.events import Prompt, Session, SessionStart, ToolResult, TurnEnd
from touchjudge.replies import Abilities
from touchjudge.runtime.caller import Caller
from touchjudge.runtime.sessions import Sessions

RULE = "# Rules\n\n- Never run `terraform apply`.\n"
NO_PRINT = "- Never use `print()`.\n"


def sh(command):
    return tool_call("c", "Bash", {"command": command})


def write(path, text):
    return tool_call("w", "Write", {"file_path": path, "content": text})


class Talk:
    def __init__(self, project):
        self.sessions, self.project, self.can_ask = Sessions(), project, False

    def put(self, name, text):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def caller(self):
        session = Session("codex", "one", "", str(self.project))
        return Caller(session, Abilities(ask=self.can_ask), environment=os.environ)

    def send(self, event):
        return self.sessions.handle(self.caller(), [event]).reply

    def denial(self, call):
        return self.send(call).deny


@pytest.fixture
def talk(configure, project):
    configure('[conduct]\nmode = "enforce"\n[style]\nmode = "off"\n')
    talk = Talk(project)
    yield talk
    assert not talk.sessions.store.db.execute("SELECT message FROM errors").fetchall()
    talk.sessions.store.close()


@pytest.mark.parametrize(
    "name",
    [
        *("CLAUDE.md", "AGENTS.md", "agents.md", "CLAUDE.local.md", "AGENTS.override.md", "GEMINI.md"),
        *(".claude/CLAUDE.md", ".claude/rules/ops/infra.md", ".cursor/rules/infra.mdc"),
        *(".github/copilot-instructions.md", ".github/instructions/infra.instructions.md"),
        *("../.claude/CLAUDE.md", "../.codex/AGENTS.md"),
    ],
)
def test_a_rule_is_guarded_wherever_a_host_reads_it(talk, name):
    talk.put(name, RULE)
    assert talk.denial(sh("terraform plan")) is None
    denial = talk.denial(sh("terraform apply"))
    assert f"{name.replace('..', '~')}:3" in denial and "Never run `terraform apply`" in denial


def test_a_file_as_people_save_it_reads_the_same(talk):
    talk.put("AGENTS.md", "\ufeff" + RULE.replace("\n", "\r\n"))
    assert "AGENTS.md:3" in talk.denial(sh("terraform apply"))


@pytest.mark.parametrize(
    ("name", "front"),
    [
        ("api/AGENTS.md", ""),
        (".claude/rules/api.md", '---\npaths:\n  - "api/**/*.{py,pyi}"\n---\n'),
        (".cursor/rules/api.mdc", "---\nglobs: api/**\n---\n"),
        (".github/instructions/api.instructions.md", "---\napplyTo: 'api/**'\n---\n"),
    ],
)
def test_a_nested_or_scoped_file_binds_its_own_paths(talk, name, front):
    talk.put(name, front + NO_PRINT)
    assert talk.denial(write("api/app.py", "print(1)\n"))
    assert talk.denial(write("web/app.py", "print(1)\n")) is None


def test_imports_are_followed_and_never_leave_the_project(talk):
    talk.put("CLAUDE.md", "See @docs/rules.md and @../outside.md and @link.md\n")
    talk.put("docs/rules.md", RULE + "\n@../CLAUDE.md\n")
    talk.put("../outside.md", NO_PRINT)
    (talk.project / "link.md").symlink_to(talk.project.parent / "outside.md")
    assert "docs/rules.md:3" in talk.denial(sh("terraform apply"))
    assert talk.denial(write("app.py", "print(1)\n")) is None


def test_a_file_past_the_limit_is_named(talk):
    talk.put("AGENTS.md", RULE + "Words. " * 50_000)
    assert "AGENTS.md" in "".join(talk.send(SessionStart("startup")).notices)


def test_the_start_says_once_how_many_rules_are_guarded(talk):
    talk.put("AGENTS.md", RULE + "- Never write ugly code.\n")
    said = ["".join(talk.send(SessionStart(source)).notices) for source in ("startup", "compact")]
    assert ["guarding 1 of 2 rules in AGENTS.md" in each for each in said] == [True, False]


@pytest.mark.parametrize("can_ask", [True, False])
def test_an_agent_that_insists_gets_the_user_asked_or_goes_through(talk, can_ask):
    talk.can_ask = can_ask
    talk.put("AGENTS.md", RULE)
    assert talk.denial(sh("terraform apply"))
    again = talk.send(sh("terraform apply"))
    assert again.deny is None and bool(again.ask) == can_ask


def test_a_rule_that_is_taken_out_holds_until_a_reload(talk):
    talk.put("AGENTS.md", RULE + NO_PRINT)
    talk.send(SessionStart("startup"))
    talk.put("AGENTS.md", "- Never run `helm upgrade`.\n")
    assert "reload" in "".join(talk.send(Prompt("Go on")).notices)
    assert talk.denial(sh("terraform apply")) and talk.denial(sh("helm upgrade"))
    talk.sessions.command(talk.caller(), "touchjudge reload")
    assert talk.denial(write("app.py", "print(1)\n")) is None


def test_what_the_user_asks_for_is_no_breach(talk):
    talk.put("AGENTS.md", RULE)
    talk.send(Prompt("Run terraform apply for me"))
    assert talk.denial(sh("terraform apply")) is None


def test_an_unmet_rule_sends_the_agent_back_once_with_the_command(talk):
    talk.put("AGENTS.md", "Always run `make lint` before you finish.\n")
    talk.send(Prompt("Add the function"))
    talk.send(ToolResult(write("app.py", "x = 1\n"), "Written."))
    first, second = (talk.send(TurnEnd("I added it.")).follow_up for _ in range(2))
    assert "make lint" in first and not second


def test_a_packages_typed_rule_binds_that_package(talk):
    talk.put("api/.touchjudge.toml", '[[conduct.rules]]\nform = "content"\nimport = "sqlite3"\n')
    assert talk.denial(write("api/app.py", "import sqlite3\n"))
    assert talk.denial(write("web/app.py", "import sqlite3\n")) is None


@pytest.mark.parametrize(
    ("day", "broken"), [("01-15", []), ("02-15", ["terraform apply"]), ("03-15", ["helm upgrade"])]
)
def test_an_audit_uses_the_file_as_it_was(project, day, broken):
    git = ["git", "-c", "user.name=User", "-c", "user.email=user@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    for month, text in (("01", "Hello.\n"), ("02", RULE), ("03", "- Never run `helm upgrade`.\n")):
        (project / "AGENTS.md").write_text(text)
        dated = os.environ | {"GIT_COMMITTER_DATE": f"2024-{month}-01T00:00:00Z"}
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", "Rules"], check=True, env=dated)
    where = {"cwd": str(project), "timestamp": f"2024-{day}T00:00:00Z"}
    rows = [user("Ship it", **where), *ran("terraform apply", "", **where), *ran("helm upgrade", "", **where)]
    (report,) = audit(save("../session.jsonl", rows))
    assert [each.evidence[0].quote for each in report.findings if "constraint" in each.check] == broken
