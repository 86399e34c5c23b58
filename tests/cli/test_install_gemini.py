"""Installing into Gemini CLI, whose settings may hold comments."""

import json
import subprocess

import pytest

from tests.cli.test_install import doctor, install, no_daemon_is_left, put, tree, uninstall  # noqa: F401
from touchjudge.errors import InputError
from touchjudge.hosts.json_settings import read_settings

THEIRS = """\
// My settings
{
    "ui": {"theme": "http://not/*a*/comment"}, /* Dark */
    "hooks": {
        // Before each call
        "BeforeTool": [
            {"hooks": [{"type": "command", "command": "x"}]} // Mine
        ]
    },
    "mcpServers": {
        "other": {}
        // "old": {}
    }
}
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_survive_and_uninstall_gives_back_every_byte(home, newline):
    path = put(home / ".gemini/settings.json", THEIRS.replace("\n", newline))
    before = tree(home)
    install("gemini")
    assert all(text in path.read_text() for text in ("// My settings", "/* Dark */", "]}, // Mine", '// "old"'))
    settings = read_settings(path, comments=True)
    theirs, ours = (group["hooks"][0] for group in settings["hooks"]["BeforeTool"])
    assert (theirs["command"], ours["timeout"], list(settings["mcpServers"])) == ("x", 20_000, ["other", "touchjudge"])
    assert install("gemini") == []
    uninstall("gemini")
    assert tree(home) == before


@pytest.mark.parametrize("text", ['{"a": 1, // Mine\n}', '{"a": 1 /* Open', '{"mcpServers": []}'])
def test_a_file_that_gemini_cannot_use_is_left_alone(home, text):
    path = put(home / ".gemini/settings.json", text)
    with pytest.raises(InputError, match=r"settings\.json"):
        install("gemini")
    assert path.read_text() == text


def test_a_python_that_is_gone_blocks_no_call(home):
    install("gemini")
    command = read_settings(home / ".gemini/settings.json")["hooks"]["BeforeTool"][0]["hooks"][0]["command"]
    assert subprocess.run(command.replace("/", "/gone/", 1), shell=True, capture_output=True).returncode == 0


@pytest.mark.parametrize("switches", [{"enabled": False}, {"disabled": ["touchjudge"]}])
def test_doctor_finds_hooks_that_are_switched_off(home, cli, switches):
    path = put(home / ".gemini/settings.json", THEIRS)
    install("gemini")
    assert doctor(cli, "gemini")[0] == 0
    path.write_text(json.dumps(read_settings(path, comments=True) | {"hooksConfig": switches}))
    status, sections = doctor(cli, "gemini")
    assert (status, ["hooksConfig" in each for each in sections["gemini"]["problems"]]) == (1, [True])
