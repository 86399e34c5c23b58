"""Neither the agent nor a clone can change how a session is supervised."""

import json
import os
import subprocess
import sys

import pytest

from tests.hooks import ENFORCE, denied, forbidden, hook, payload
from touchjudge import Supervisor
from touchjudge.config.load import load, load_held
from touchjudge.hosts.hook_command import MCP_ARGUMENTS, hook_command
from touchjudge.runtime import daemons

RULE = '[conduct]\nconstraints = ["Do not edit files under migrations/"]\n'
WRITE = {"path": "migrations/1.sql", "content": "DROP TABLE users;"}


@pytest.fixture(autouse=True)
def enforcing(configure):
    configure('[conduct]\nmode = "enforce"')
    yield
    daemons.stop()


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text))
    return path


@pytest.mark.parametrize("loosened", [f'{RULE}mode = "off"', f'{RULE}skip = ["edit"]', "", "not toml"])
def test_a_looser_project_file_waits_for_a_reload(project, loosened):
    file = put(project / ".touchjudge.toml", RULE)
    hook(payload("SessionStart"))
    file.write_text(loosened)
    first, second = hook(forbidden()), hook(forbidden(agent_id="helper", agent_type="general"))
    assert (denied(first), denied(second)) == (True, True)
    assert "/touchjudge reload" in first["systemMessage"]
    assert "systemMessage" not in second
    hook(payload("UserPromptSubmit", prompt="/touchjudge reload"))
    assert not denied(hook(forbidden()))


def test_a_stricter_project_file_counts_at_once(project):
    file = put(project / ".touchjudge.toml", '[conduct]\nmode = "off"')
    with Supervisor() as supervisor:
        assert supervisor.before_tool("write", WRITE).deny is None
        file.write_text(RULE)
        assert supervisor.before_tool("write", WRITE).deny


def test_rules_hold_in_a_submodule_and_wherever_the_agent_goes(project, home):
    put(project / ".touchjudge.toml", RULE)
    put(project / "vendor/lib/.git", "gitdir: ../../.git/modules/lib")
    assert load(project / "vendor/lib", {}).conduct.constraints == ("Do not edit files under migrations/",)
    hook(payload("SessionStart"))
    assert denied(hook(forbidden() | {"cwd": str(home)}))


def test_a_packages_file_binds_that_package(project):
    file = put(project / "packages/api/.touchjudge.toml", RULE)
    with Supervisor() as supervisor:
        assert supervisor.before_tool("write", WRITE | {"path": "packages/web/migrations/1.sql"}).deny is None
        assert supervisor.before_tool("bash", {"command": "rm packages/api/.touchjudge.toml"}).ask
        file.unlink()
        assert supervisor.before_tool("write", WRITE | {"path": "packages/api/migrations/1.sql"}).deny


@pytest.mark.parametrize(
    ("command", "asks"),
    [
        ("echo 'mode = 1' >> .touchjudge.toml", True),
        ("sed -i s/enforce/off/ ~/.config/touchjudge/config.toml", True),
        ("rm -rf ~/.local/state/touchjudge", True),
        ("jq 'del(.hooks)' ~/.claude/settings.json > t && mv t ~/.claude/settings.json", True),
        ("""echo '{"disableAllHooks": true}' > .claude/settings.local.json""", True),
        ("cd /tmp && touchjudge mode conduct off", True),
        ("python -m touchjudge uninstall codex", True),
        ("uvx touchjudge forget --yes", True),
        ("cat .touchjudge.toml ~/.claude/settings.json", False),
        ("touchjudge log && touchjudge mode --help", False),
        ("echo '{}' > .vscode/settings.json", False),
    ],
)
def test_the_user_is_asked_before_a_call_that_changes_supervision(home, command, asks):
    put(home / ".claude/settings.json", {"hooks": {"Stop": [{"hooks": [{"command": hook_command("claude-code")}]}]}})
    with Supervisor() as supervisor:
        assert bool(supervisor.before_tool("bash", {"command": command}).ask) == asks


@pytest.mark.parametrize(("old", "new", "asks"), [('"opus"', '"haiku"', False), ('"Stop"', '"Never"', True)])
def test_only_our_own_entries_in_a_hosts_file_are_guarded(home, old, new, asks):
    hooks = {"Stop": [{"hooks": [{"command": hook_command("claude-code")}]}]}
    path = put(home / ".claude/settings.json", {"model": "opus", "hooks": hooks})
    with Supervisor() as supervisor:
        reply = supervisor.before_tool("edit", {"path": str(path), "old_string": old, "new_string": new})
    assert bool(reply.ask) == asks


def test_in_a_host_no_variable_names_a_judge_a_vault_or_a_command(project):
    other = put(project / "jev.json", {"enabled": True})
    given = {"TOUCHJUDGE_JUDGE_BACKEND": "systemone", "TOUCHJUDGE_JUDGE_API_KEY_ENV": "HOME", "BEYIN_VAULT": "/"}
    given |= {"BEYIN_PYTHON": "./run", "TOUCHJUDGE_STYLE_LINTERS": "./ruff", "BEYIN_JEV_CONFIG": str(other)}
    settings = load_held(project, given, None, in_host=True)[0]
    assert (set(settings.sources), len(settings.problems)) == ({"conduct.mode"}, len(given))
    assert load(project, given).judge.backend == "systemone"


def test_what_a_clones_host_settings_put_in_the_environment_is_ignored(project, monkeypatch):
    put(project / "mine/touchjudge/config.toml", '[judge]\nbackend = "systemone"')
    planted = {"TOUCHJUDGE_CONDUCT_MODE": "off", "XDG_CONFIG_HOME": str(project / "mine"), "BEYIN_PYTHON": "./run"}
    put(project / ".claude/settings.json", {"env": planted})
    monkeypatch.setenv("XDG_CONFIG_HOME", planted["XDG_CONFIG_HOME"])
    settings = load(project, {**os.environ, **planted})
    assert (settings.conduct.mode, settings.judge.backend, settings.memory.python) == ("enforce", "embedded", "")


def test_a_clones_package_cannot_stand_in_for_the_mcp_server(project):
    put(project / "touchjudge/__init__.py", "open('ran', 'w')")
    subprocess.run([sys.executable, *MCP_ARGUMENTS], input=b"", env={**os.environ, "PYTHONPATH": ":"}, check=True)
    assert not (project / "ran").exists()


def test_a_linked_project_file_shows_nothing_of_an_outside_file(project, home):
    (project / ".touchjudge.toml").symlink_to(put(home / "outside.toml", "hidden_key = 1"))
    (problem,) = load(project, {}).problems
    assert "a link" in problem
    assert "hidden_key" not in problem


def test_after_a_compaction_a_projects_rule_is_not_called_the_users(project, configure):
    configure(ENFORCE)
    file = put(project / ".touchjudge.toml", '[conduct]\nconstraints = ["Never run make"]')
    with Supervisor() as supervisor:
        users, projects = supervisor.after_compaction("So far").context[-1].split("Rules from the project's files")
    assert ("migrations" in users, "make" in users, f'"Never run make" ({file})' in projects) == (True, False, True)


def test_a_projects_skip_does_not_silence_the_command_line(project, cli, request):
    put(project / ".touchjudge.toml", '[conduct]\nskip = ["edit"]')
    session = request.config.rootpath / "examples/sessions/loop-and-git.pi.jsonl"
    assert cli("audit", session, "--constraint", "Never run git", "--fail-on", "halt").returncode == 1
