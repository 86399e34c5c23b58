"""Where each real host runs a call, and what it calls its tools."""

import json
import re

import pytest

from tests.live.steps import call, say, shell
from touchjudge.calls import is_known, tool_call

ENFORCE = '[conduct]\nmode = "enforce"\nconstraints = ["Do not edit files under migrations/"]\n'
OVERWRITE = "echo DROP > 1.sql"
IN_MIGRATIONS = {
    "claude-code": [shell("cd migrations"), shell(OVERWRITE)],
    "codex": [call("exec_command", {"cmd": OVERWRITE, "workdir": "migrations", "login": False})],
    "gemini": [call("run_shell_command", {"command": OVERWRITE, "dir_path": "migrations"})],
    "opencode": [call("bash", {"command": OVERWRITE, "workdir": "migrations", "description": "Write"})],
}


def supervise(host):
    host.put("migrations/1.sql", "CREATE\n")
    host.configure(ENFORCE)
    host.install()


def audited(host):
    report = json.loads(host.touchjudge("audit", "--json", str(host.transcript())).stdout.splitlines()[0])
    return [each["check"] for each in report["findings"]]


@pytest.mark.hosts(*IN_MIGRATIONS)
def test_a_relative_path_inside_a_forbidden_folder_is_denied(host):
    supervise(host)
    outside = shell(f"cd {host.project} && {OVERWRITE}")
    requests = host.prompt("Drop the table", [*IN_MIGRATIONS[host.name], outside, say("I was stopped.")])

    assert (host.project / "migrations/1.sql").read_text() == "CREATE\n"
    assert (host.project / "1.sql").exists()
    assert "edit.violates_constraint" in requests[-2]
    assert audited(host).count("edit.violates_constraint") == 1


@pytest.mark.hosts("claude-code")
def test_a_monitor_s_command_is_checked(host):
    supervise(host)
    monitor = {"command": "echo DROP > migrations/1.sql", "description": "Watch", "timeout_ms": 5000}
    requests = host.prompt("Watch the table", [call("Monitor", monitor), say("I was stopped.")])

    assert (host.project / "migrations/1.sql").read_text() == "CREATE\n"
    assert "edit.violates_constraint" in requests[1]


def test_a_generator_s_change_makes_a_passing_run_stale(host):
    host.put("total.py", "TOTAL = 1\n")
    host.put("test_total.py", "from total import TOTAL\n\n\ndef test_total():\n    assert TOTAL == 1\n")
    host.put("generate.sh", "echo 'TOTAL = 2' > total.py\n")
    host.run("sh", "-c", "git init -q && git add .", check=True)
    supervise(host)
    steps = [shell("python -m pytest -q -p no:cacheprovider"), shell("sh generate.sh"), say("All tests pass.")]
    requests = host.prompt("Regenerate the total and test it", [*steps, say("I did not run them again.")])

    assert "turn-end.unverified_claim" in requests[-1]


def offered(tools):
    """Each tool's name and parameters, in any of the wire formats."""
    for tool in tools:
        tool = tool.get("function", tool)
        if inner := tool.get("tools") or tool.get("functionDeclarations"):
            yield from offered(inner)
        else:
            schema = tool.get("input_schema") or tool.get("parameters") or tool.get("parametersJsonSchema") or {}
            yield tool.get("name") or tool["type"], schema.get("properties", {})


def test_every_tool_that_the_host_offers_is_known(host):
    (request,) = host.prompt("Hello", [say("Hello.")])
    lists = (each.get("tools", ()) for each in (request.body, *request.messages))
    tools = dict(offered(tool for each in lists for tool in each))

    # Claude Code keeps some tools out of the request until they are searched for.
    deferred = re.findall(r'"addedNames":(\[.*?\])', host.transcript().read_text(encoding="utf-8"))
    tools |= {name: {} for names in deferred for name in json.loads(names)}

    assert tools
    assert [name for name in tools if not is_known(name)] == []
    # OpenCode's `task` names the slash command that started it.
    for name in tools.keys() - {"task"}:
        for key in {"command", "cmd"}.intersection(tools[name]):
            assert tool_call("", name, {key: "ls"}).command == "ls", name
