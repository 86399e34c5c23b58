"""Commands in bad surroundings end with a message and exit code 2."""

import pytest

from tests.tuning.stored import store_answers
from touchjudge.store.store import Store


def refusal(done):
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    return done.stderr


@pytest.mark.parametrize("command", ["style reset", "style stats", "compaction log", "compaction compare"])
def test_a_store_that_is_no_database_is_named(cli, command):
    path = Store().path
    path.parent.mkdir(parents=True)
    path.write_bytes(b"junk" * 1000)
    assert f"{path}: cannot be" in refusal(cli(*command.split()))


@pytest.mark.parametrize("command", ["log", "why 1", "report", "replay", "export"])
def test_a_store_with_damaged_rows_is_named(cli, command):
    store_answers([("All tests pass.", 0.99, "yes")])
    store = Store()
    store.db.executescript("UPDATE records SET answers = '{'; UPDATE findings SET finding = '{'")
    store.close()
    assert f"{store.path}: cannot be read" in refusal(cli(*command.split()))


def test_settings_that_cannot_be_saved_are_named(cli, home):
    (home / ".config").write_text("A file where a folder belongs.")
    assert "config.toml: cannot be written" in refusal(cli("mode", "style", "off"))


@pytest.mark.parametrize("command", ["eval", "memory status --vault"])
@pytest.mark.parametrize("path", ["x" * 300, "~no-such-user/x"], ids=["long", "home"])
def test_a_path_that_cannot_exist_is_named(cli, command, path):
    assert path in refusal(cli(*command.split(), path))


@pytest.mark.parametrize(
    "arguments",
    [
        ["log", "--check", "caf\udce9"],
        ["lint", "--json", "--stdin-path", "caf\udce9"],
        ["memory", "receipt", "Done.", "--ref", "a.md", "--vault", ".", "--host", "caf\udce9"],
        ["replay", "--limit", "9" * 30],
    ],
    ids=lambda arguments: arguments[0],
)
def test_odd_arguments_do_no_harm(cli, project, arguments):
    (project / "a.md").write_text("A note.")
    assert cli(*arguments).returncode == 0
