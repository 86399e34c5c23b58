"""Installing the pi and OpenCode shims, with no host present."""

import json
import os

import pytest

from touchjudge.errors import InputError
from touchjudge.hosts import plan
from touchjudge.hosts.protocol import installer

both = pytest.mark.parametrize("host", ["pi", "opencode"])


def install(host):
    plan.apply(installer(host).install(os.environ))


def uninstall(host):
    plan.apply(installer(host).uninstall(os.environ))


def examine(host):
    return installer(host).examine(os.environ)


@pytest.fixture
def pi_settings(home):
    path = home / ".pi/agent/settings.json"
    path.parent.mkdir(parents=True)
    return path


@both
def test_a_second_install_changes_nothing_and_the_engine_starts(host, home):
    assert not examine(host).installed
    install(host)
    assert plan.outstanding(installer(host).install(os.environ)) == []
    found = examine(host)
    assert (found.installed, found.problems) == (True, ())


@both
def test_uninstall_leaves_none_of_our_files(host, home):
    install(host)
    uninstall(host)
    assert [path for path in home.rglob("*") if path.is_file() and not path.name.startswith("settings.json")] == []
    assert not examine(host).installed
    assert plan.outstanding(installer(host).uninstall(os.environ)) == []


@pytest.mark.parametrize(("host", "variable"), [("pi", "PI_CODING_AGENT_DIR"), ("opencode", "OPENCODE_CONFIG_DIR")])
def test_the_hosts_folder_variable_is_honoured(host, variable, home):
    changes = installer(host).install({variable: str(home / "else where")})
    assert all(change.path.is_relative_to(home / "else where") for change in changes)


@both
def test_a_missing_interpreter_and_a_stale_shim_are_found_and_mended(host, home):
    install(host)
    next(home.rglob("launch.json")).write_text(json.dumps({"command": [str(home / "gone/python")]}))
    next(home.rglob("transport.js")).write_text("// an older version\n")
    stale, dead = examine(host).problems
    assert "transport.js" in stale
    assert "gone/python" in dead
    install(host)
    assert examine(host).problems == ()


def test_pi_keeps_other_packages_and_settings(pi_settings):
    before = '{\n    "theme": "dark",\n    "packages": [\n        "npm:other"\n    ]\n}\n'
    pi_settings.write_text(before)
    install("pi")
    assert json.loads(pi_settings.read_text()) == {"theme": "dark", "packages": ["npm:other", "./pi-touchjudge"]}
    uninstall("pi")
    assert pi_settings.read_text() == before


@pytest.mark.parametrize("entry", ["pi-touchjudge", "~/.pi/agent/pi-touchjudge/", {"source": "./pi-touchjudge"}])
def test_pi_knows_our_package_however_it_is_spelled(pi_settings, entry):
    pi_settings.write_text(json.dumps({"packages": [entry]}))
    install("pi")
    assert json.loads(pi_settings.read_text()) == {"packages": [entry]}


@pytest.mark.parametrize("text", ['{"packages": [', '{"packages": "npm:other"}'])
def test_pi_settings_that_make_no_sense_are_left_alone(pi_settings, text):
    pi_settings.write_text(text)
    with pytest.raises(InputError, match=r"settings\.json.*left alone"):
        install("pi")
    assert list(pi_settings.parent.iterdir()) == [pi_settings]
    assert pi_settings.read_text() == text


def test_a_tool_that_we_replace_is_named(pi_settings):
    pi_settings.write_text(json.dumps({"packages": ["npm:pi-timbre", {"source": "git:host/x/pi-beyin"}, "npm:other"]}))
    install("pi")
    timbre, beyin = examine("pi").problems
    assert "pi-timbre" in timbre
    assert "pi-beyin" in beyin


def test_somebody_elses_opencode_plugin_of_our_name_is_kept(home):
    theirs = home / ".config/opencode/plugins/touchjudge.js"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("export const Mine = () => ({});")
    with pytest.raises(InputError, match="not written by touchjudge"):
        install("opencode")
    uninstall("opencode")
    assert theirs.exists()
