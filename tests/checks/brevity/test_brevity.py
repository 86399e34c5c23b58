from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.steps import call
from touchjudge import count_units
from touchjudge.config.schema import Settings
from touchjudge.config.tables.brevity import Brevity
from touchjudge.config.tables.style import Style
from touchjudge.engine import Engine
from touchjudge.events import Prompt, Session, UserShell
from touchjudge.replies import Reply


def handle(event, mode="enforce"):
    return Engine(Session("test", "1"), Settings(brevity=Brevity(mode), style=Style("off"))).handle(event)


@pytest.mark.parametrize(
    ("text", "units"),
    {
        "": 0,
        "hello world": 3,
        "你好": 2,
        "2024-09-15": 10,
        "cafe\u0301s": 1,
        "مُحَمَّد": 1,
        "می\u200cخواهم": 1,
        "كت\u0640\u0640اب": 1,
        "a\u200d": 2,
        "١٢٣": 3,
        "१२३": 3,
        "helloмир": 1,
        "abc你好def": 4,
        "हिन्दी": 1,
        "안녕하세요": 1,
        "สวัสดี": 6,
        "don't": 3,
        "utf8": 2,
        "👨\u200d👩\u200d👧": 5,
        "a\r\nb": 4,
        "\u0301": 1,
    }.items(),
)
def test_units(text, units):
    assert count_units(text) == units


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_counts_the_same_beside_other_scripts(text):
    assert count_units(text + "你") == count_units(text) + 1


@pytest.mark.parametrize(
    ("make", "limit", "place"),
    [
        (Prompt, 160, "tmp/docs/"),
        (UserShell, 80, "tmp/scripts/"),
        (lambda t: call("Bash", command=t), 80, "tmp/scripts/"),
    ],
    ids=["prompt", "user", "agent"],
)
def test_the_limit_itself_is_blocked(make, limit, place):
    assert handle(make("1" * (limit - 1))) == Reply()
    denial = handle(make("1" * limit)).deny
    assert f"{limit} units long, and the limit is {limit}" in denial
    assert place in denial


def test_a_blocked_prompt_is_saved_whole():
    text = "word " * 100 + "\r\nend"
    saved = Path(handle(Prompt(text)).deny.rpartition("saved in ")[2])
    assert (saved.read_bytes().decode(), saved.stat().st_mode & 0o777) == (text, 0o600)


def test_a_prompt_that_cannot_be_saved_goes_through(home):
    (home / ".local").write_text("not a folder")
    assert handle(Prompt("1" * 500)).deny is None


def test_advise_tells_the_user_and_blocks_nothing():
    reply = handle(Prompt("1" * 500), "advise")
    assert reply.deny is None
    assert "500 units" in reply.notices[0]
    assert "saved" not in reply.notices[0]


def test_text_that_the_user_did_not_type_is_not_measured():
    assert handle(Prompt("1" * 500, typed=False)) == Reply()


def test_the_command(cli):
    assert cli("units", "ls", "-la").stdout == "4\n"
    assert cli("units", "--json", input="hello world\n").stdout == '{"units":3}\n'
