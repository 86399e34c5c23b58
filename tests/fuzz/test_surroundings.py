"""Faults that belong to no one command: closed pipes, full disks, endless files and deep keys."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests import hooks
from tests.fuzz.test_limits import cap
from tests.steps import call
from touchjudge import paths
from touchjudge.checks.style import catalog
from touchjudge.config.tables.style import Style
from touchjudge.errors import InputError
from touchjudge.files import read_toml
from touchjudge.hosts.protocol import mapper
from touchjudge.ledger.shell import parse
from touchjudge.ledger.signatures import outcome_of

SESSION = Path(__file__).parents[1] / "hosts/recorded/pi.jsonl"


def run(*arguments, **options):
    command = [sys.executable, "-m", "touchjudge", *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, encoding="utf-8", timeout=120, **options)


@pytest.mark.parametrize("form", ["%s = 1", "[%s]", "[[ %s ]]", "x = {%s = 1}", "x = {y = 1, %s = 1}"])
@pytest.mark.parametrize("part", ["a", ' "a.\\"" ', "'a'"])
def test_a_toml_key_is_read_up_to_its_limit(project, form, part):
    path = project / "a.toml"
    path.write_text(form % ".".join([part] * 32))
    assert read_toml(path)
    path.write_text(form % ".".join([part] * 33))
    with pytest.raises(InputError, match=r"a\.toml: a key is nested more than 32"):
        read_toml(path)


@pytest.mark.parametrize("unit", ["`<}", "=`>", "[a](()", "a&;", ")", "|"])
def test_of_a_command_full_of_operators_only_the_ends_are_parsed(unit):
    junk = unit * (1200 // len(unit))
    programs = [command.program for command in parse(f"first\n#{junk}\nmiddle\n#{junk}\nlast").commands]
    assert (programs[0], "middle" in programs) == ("first", False)


def test_operators_in_a_heredoc_do_not_count():
    page = "<p>(a | b)</p>\n" * 1500
    assert parse(f"cat > a.html <<'END'\n{page}END\n").edits[0].new == page


@pytest.mark.parametrize("arguments", [["rubrics"], ["audit", SESSION], ["audit", "--json", SESSION]])
def test_a_closed_pipe_is_not_taken_for_a_finding(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = run(*arguments, stdout=pipe)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_named():
    with open("/dev/full", "w") as full:
        done = run("rubrics", stdout=full)
    assert (done.returncode, done.stderr) == (2, "touchjudge: No space left on device\n")


def test_a_deleted_current_folder_is_named(project):
    (project / "gone").mkdir()
    done = run("status", cwd=project / "gone", preexec_fn=(project / "gone").rmdir)
    assert (done.returncode, done.stderr) == (2, "touchjudge: the current folder: No such file or directory\n")


def test_a_terminal_that_cannot_show_a_character_gets_a_question_mark(cli):
    done = cli("lint", "--notes", input="A rich tapestry — a café.", env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (done.returncode, "tapestry ? a caf?." in done.stdout) == (0, True)


def test_an_endless_file_is_refused(cli):
    done = cli("eval", "/dev/zero", preexec_fn=cap)
    assert (done.returncode, "/dev/zero: larger than the limit" in done.stderr) == (2, True)


def test_deep_host_settings_are_kept(cli, home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"a": ' + "[" * 600 + "]" * 600 + "}")
    assert cli("install", "claude-code").returncode == 0
    assert "[" * 600 in "".join((home / ".claude/settings.json").read_text().split())


def test_paths_that_cannot_exist_raise_nothing(project):
    assert not paths.is_under(str(project), ["~no-such-user/code"])
    assert paths.project_root(project / ("x" * 300)) == project
    assert catalog.location(Style(catalog="~no-such-user.md")).name == "~no-such-user.md"


@pytest.mark.parametrize(
    ("host", "payload"),
    [
        ("pi", {"type": "session_start", "model": {"id": "m"}}),
        ("pi", {"type": "message_end", "message": {"role": "assistant", "content": [], "model": 1.5}}),
        ("opencode", {"type": "experimental.text.complete", "output": {"text": "Done."}, "model": {"id": "m"}}),
    ],
)
def test_a_model_that_is_no_text_reads_as_none(host, payload):
    (event,) = mapper(host).read({"session": {"id": "s", "cwd": "/p"}, **payload}).events
    assert event.model == ""


def test_a_payload_past_the_limit_is_recorded_as_such():
    assert hooks.hook(b'{"a": "' + b"a" * 2**26, TOUCHJUDGE_ONE_SHOT="1") == {}
    assert hooks.swallowed() == ["InputError: the payload is larger than the limit of 64 MiB"]


def test_only_the_start_of_a_long_error_line_is_searched_for_noise():
    def outcome(ending):
        return outcome_of(call("Bash", command="tsc"), parse("tsc"), f"\nerror: {'9' * 2000} {ending}", failed=True)

    assert outcome("one") == outcome("two")


def test_a_write_to_an_impossible_name_leaves_no_error():
    given = {"tool_name": "Write", "tool_input": {"file_path": "x" * 300 + ".py", "content": ""}, "tool_response": {}}
    for payload in (hooks.payload("PostToolUse", **given), hooks.claim()):
        hooks.hook(payload, TOUCHJUDGE_ONE_SHOT="1")
    assert hooks.swallowed() == []
