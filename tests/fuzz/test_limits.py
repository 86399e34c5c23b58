"""Each limit of docs/limits.md that is quick to reach, through the real command and under a memory cap."""

import resource
import sys

import pytest

CASE = '[[case]]\nid = "a"\nquestion = "turn-end.claims_done"\ntruth = true\nobs = {assistant_text = "Done."}\n#'
RUBRIC = '{"name": "a", "questions": {"b": {"type": "noul", "instructions": "Is it?"}}}'


def cap():
    # macOS does not enforce this limit, and may refuse to set it.
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


@pytest.mark.parametrize(
    ("name", "opening", "limit", "command", "code"),
    [
        (".touchjudge.toml", "#", 256 * 1024, "style status", 0),
        ("cases.toml", CASE, 8 * 2**20, "eval cases.toml", 2),
        ("rubric.json", RUBRIC, 8 * 2**20, "replay rubric.json", 2),
        ("long.md", "Text", 2_000_000, "lint long.md", 2),
        ("note.md", "Text", 2 * 2**20, "memory status --vault .", 0),
    ],
    ids=["config", "cases", "rubric", "lint", "note"],
)
def test_a_file_is_read_up_to_its_limit_and_named_past_it(cli, project, name, opening, limit, command, code):
    (project / name).write_text(opening.ljust(limit))
    under = cli(*command.split(), preexec_fn=cap)
    assert (under.returncode, "limit" in under.stdout + under.stderr) == (0, False)
    (project / name).write_text(opening.ljust(limit + 1))
    over = cli(*command.split(), preexec_fn=cap)
    assert over.returncode == code
    assert f"{name}: larger than the limit of {limit:,} bytes" in over.stdout + over.stderr


@pytest.mark.parametrize("command", ["lint", "units", "memory note a --vault ."])
def test_endless_input_is_refused(cli, command):
    with open("/dev/zero") as endless:
        done = cli(*command.split(), input=None, stdin=endless, preexec_fn=cap)
    assert done.returncode == 2
    assert "stdin: larger than the limit" in done.stderr
