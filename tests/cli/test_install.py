"""Installing into Claude Code and Codex, taking it out again, and what `doctor` and `status` then say."""

import json
import os
import pty
import subprocess
import sys
import tomllib

import pytest

from tests.hooks import claim, edited, hook
from touchjudge.errors import InputError
from touchjudge.hosts import plan, skills
from touchjudge.hosts.hook_command import hook_command
from touchjudge.hosts.protocol import HOSTS, installer
from touchjudge.runtime import daemons

FILES = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}
THEIRS = {
    "note": "ığüş",
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "x"}]}]},
}
both_hosts = pytest.mark.parametrize("host", FILES)


@pytest.fixture(autouse=True)
def no_daemon_is_left():
    yield
    daemons.stop()


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def tree(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file() and path.suffix != ".bak"}


def install(host):
    return plan.apply([*installer(host).install(os.environ), *installer(host).for_memory(os.environ, False)])


def uninstall(host):
    return plan.apply(installer(host).uninstall(os.environ))


def doctor(cli, host):
    done = cli("doctor", host, "--json")
    return done.returncode, {each["section"]: each for each in map(json.loads, done.stdout.splitlines())}


@both_hosts
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_install_is_idempotent_and_uninstall_gives_back_every_byte(home, host, newline):
    text = (json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n").replace("\n", newline)
    path = put(home / FILES[host], text)
    put(home / ".claude.json", '{\n  "mcpServers": {\n    "other": {}\n  }\n}')
    put(
        home / ".codex/config.toml",
        '# Mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "x"\n'.replace("\n", newline),
    )
    before = tree(home)

    assert install(host)[0].read_bytes() == text.encode()
    theirs, ours = json.loads(path.read_text())["hooks"]["PreToolUse"]
    assert (theirs, ours["hooks"][0]["command"]) == (THEIRS["hooks"]["PreToolUse"][0], hook_command(host))
    assert plan.outstanding(installer(host).install(os.environ)) == []
    uninstall(host)
    assert tree(home) == before
    assert plan.outstanding(installer(host).uninstall(os.environ)) == []


@both_hosts
@pytest.mark.parametrize("text", ["", "\n", "\ufeff{}", '{"hooks": null}', '{"a": "\\ud83d"}'])
def test_a_file_as_people_save_it_is_accepted(home, host, text):
    path = put(home / FILES[host], text)
    install(host)
    assert "PreCompact" in json.loads(path.read_text())["hooks"]


@both_hosts
@pytest.mark.parametrize("text", ['{"hooks": {},}', "[]", '{"hooks": []}', '{"hooks": {"Stop": 1}}'])
def test_a_file_that_makes_no_sense_is_left_alone(home, host, text):
    path = put(home / FILES[host], text)
    with pytest.raises(InputError, match=path.name):
        install(host)
    assert tree(home) == {path: text.encode()}


def test_the_error_is_one_line_and_no_preset_is_saved(home, cli):
    path = put(home / ".codex/config.toml", "model = ")
    done = cli("install", "codex", "--preset", "strict")
    assert (done.returncode, len(done.stderr.splitlines()), list(tree(home))) == (2, 1, [path])


def test_a_moved_install_is_updated_in_place_and_a_linked_file_stays_linked(home):
    old = {"hooks": [{"type": "command", "command": "/old/python -I -S /old/touchjudge/runtime/client.py codex"}]}
    (theirs,) = THEIRS["hooks"]["PreToolUse"]
    real = put(home / "dotfiles/hooks.json", json.dumps({"hooks": {"Stop": [old, theirs], "Gone": [old]}}))
    (home / ".codex").mkdir()
    (home / FILES["codex"]).symlink_to(real)
    install("codex")
    hooks = json.loads(real.read_text())["hooks"]
    assert [group["hooks"][0]["command"] for group in hooks["Stop"]] == [hook_command("codex"), "x"]
    assert "Gone" not in hooks


def test_a_failure_halfway_changes_nothing(home):
    settings, new = put(home / FILES["claude-code"], "{}"), home / "new"
    changes = [plan.FileChange(path, "changed", shared=True) for path in (settings, new, new / "under a file")]
    with pytest.raises(InputError, match="under a file"):
        plan.apply(changes)
    assert tree(home) == {settings: b"{}"}


def test_other_peoples_skills_and_commands_of_the_same_name_are_kept(home, cli):
    taken, other, *_ = skills.shipped()
    theirs = [put(home / ".claude" / name, "mine") for name in (f"skills/{taken}/SKILL.md", "commands/compact-now.md")]
    cli("memory", "init", home / "vault")
    cli("install", "claude-code")
    assert (home / f".claude/skills/{other}/SKILL.md").exists()
    theirs.append(put(home / f".claude/skills/{other}/notes.md", "mine"))
    cli("uninstall", "claude-code")
    assert dict.fromkeys(theirs, b"mine") == {
        p: text for p, text in tree(home / ".claude").items() if p.suffix != ".json"
    }


@pytest.mark.parametrize("host", HOSTS)
def test_skills_come_with_a_vault_and_go_with_watch_unless_edited(home, cli, host):
    def installed():
        return {path.parent.name for path in installer(host).skills_folder(os.environ).glob("*/SKILL.md")}

    cli("install", host, "--preset", "guard")
    assert not installed() & {"brain", "journal"}
    cli("memory", "init", home / "vault")
    assert installed() >= {"brain", "journal"}
    mine = put(installer(host).skills_folder(os.environ) / "journal/SKILL.md", "My own way")
    assert "which you have edited" in cli("install", host).stdout
    cli("install", host, "--preset", "watch")
    assert installed() == {"journal"}
    cli("uninstall", host)
    assert mine.read_text() == "My own way"


def test_the_mod_comes_and_goes_with_the_hooks_and_doctor_says_when_it_is_stale(home, cli):
    install("claude-code")
    mod = home / ".claude/skills/touchjudge-mod"
    assert sys.executable in (mod / "hooks/launch.js").read_text()
    assert "The mod in" not in cli("doctor", "claude-code").stdout
    put(mod / "hooks/mod.js", "// Of an earlier version")
    done = cli("doctor", "claude-code")
    assert (done.returncode, "The mod in" in done.stdout) == (0, True)
    uninstall("claude-code")
    assert not mod.exists()


def test_a_dry_run_shows_the_change_and_makes_none(home, cli):
    assert "PreToolUse" in cli("install", "claude-code", "--dry-run", "--preset", "strict").stdout
    assert tree(home) == {}


def test_codex_is_left_for_the_user_to_approve(home, cli):
    assert "approve" in cli("install", "codex").stdout
    assert list(tomllib.loads((home / ".codex/config.toml").read_text())) == ["mcp_servers"]
    assert not (home / ".config/touchjudge").exists()


def test_a_later_preset_undoes_an_earlier_one(cli):
    def modes(preset):
        return list(json.loads(cli("install", "codex", "--preset", preset, "--json").stdout)["modes"].values())

    assert modes("strict") == ["enforce"] * 5
    assert modes("watch") == ["log"] * 5
    assert modes("guard") == ["enforce", "enforce", "log", "enforce", "enforce"]


def test_a_first_install_in_a_terminal_offers_the_presets(home):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"nonsense\nWatch\n")
    command = [sys.executable, "-m", "touchjudge", "install", "codex"]
    subprocess.run(command, stdin=terminal, stdout=terminal, check=True, timeout=60)
    os.close(terminal)
    os.close(keyboard)
    assert tomllib.loads((home / ".config/touchjudge/config.toml").read_text())["style"]["mode"] == "log"


def test_doctor_and_status_show_a_working_install(cli, configure):
    path = configure('[conduct]\nmode = "advise"\nconstraints = ["Be elegant"]\n')
    install("claude-code")
    for data in (b"{", edited(), claim()):
        hook(data)
    code, sections = doctor(cli, "claude-code")

    assert code == 0
    assert sections["settings"]["settings"]["conduct.mode"] == {"value": "advise", "source": str(path)}
    assert sections["claude-code"]["last_event"]["session"]["id"] == "one"
    assert sections["rules"]["uncompiled"] == ["Be elegant"]
    assert [error["place"] for error in sections["errors"]["errors"]] == ["claude-code hook"]
    status = json.loads(cli("status", "--json").stdout)
    assert (status["session"]["id"], status["modes"]["conduct"]) == ("one", "advise")


def test_doctor_finds_a_dead_command_a_rival_and_a_broken_rubric(home, cli):
    put(home / FILES["claude-code"], '{"enabledPlugins": {"truthsayer@market": true}}')
    put(home / ".config/touchjudge/rubrics/mine.json", "{")
    install("claude-code")
    path = home / FILES["claude-code"]
    path.write_text(path.read_text().replace(sys.executable, "/gone/python"))
    code, sections = doctor(cli, "claude-code")

    dead, rival = sections["claude-code"]["problems"]
    assert (code, "no answer" in dead, "truthsayer" in rival) == (1, True, True)
    assert "mine.json" in sections["rules"]["problems"][0]
