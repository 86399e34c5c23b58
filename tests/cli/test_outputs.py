"""No output replaces a file of another kind, and no name of a file passes for a command."""

import os
import shutil
import subprocess

import pytest


@pytest.fixture
def runs(project, request):
    return sorted(shutil.copytree(request.config.rootpath / "examples/sessions", project / "runs").iterdir())


@pytest.mark.parametrize("command", ["audit --html", "report --html", "export records -o"])
def test_a_transcript_in_the_outputs_place_is_left_alone(cli, runs, command):
    cli("audit", "--record", *runs)
    before = runs[0].read_bytes()
    done = cli(*command.split(), *(runs if "audit" in command else runs[:1]))
    assert (done.returncode, runs[0].name in done.stderr, runs[0].read_bytes()) == (2, True, before)


@pytest.mark.parametrize("command", ["audit runs --html", "report --html", "export records -o"])
def test_an_earlier_output_is_replaced(cli, runs, command):
    cli("audit", "--record", *runs)
    assert [cli(*command.split(), "out").returncode for _ in range(2)] == [0, 0]


def test_lint_follows_no_linked_ignore_file_and_no_name_forges_an_annotation(cli, project):
    (project / ".gitignore").symlink_to("/dev/zero")
    (project / "a\n::error::forged.md").write_bytes(b"\xff")
    (project / "::error::forged.md").write_text("Great question! Let's delve into it.")
    done = cli("lint", ".")
    assert "forged" in done.stdout
    assert "forged" in done.stderr
    assert not [line for line in (done.stdout + done.stderr).splitlines() if line.lstrip().startswith("::")]


def test_a_very_deep_tree_is_walked(cli, project, runs):
    deep = "d"
    for _ in range(1200):
        os.mkdir(deep := f"{deep}/d" if os.path.isdir(deep) else deep)
    try:
        shutil.copy(runs[0], deep)
        (project / deep / "a.md").write_text("Plain words.")
        assert "in 1 file" in cli("lint", "d").stderr
        assert cli("audit", "--json", "d").stdout.count("\n") == 1
    finally:
        subprocess.run(["rm", "-rf", project / "d"], check=True)
