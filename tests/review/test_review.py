"""`touchjudge review`, run on real repositories."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.cli.test_formats import valid_sarif

ADD = "def test_add():\n    assert add(1, 2) == 3\n"
HALVE = "def test_halve():\n    assert halve(4) == 2\n"
TESTS = f"import pytest\n\n\n{ADD}\n\n{HALVE}"
CODE = "def add(a, b):\n    return a + b\n\n\ndef halve(a):\n    return a // 2\n"
SKIPPED = TESTS.replace("def test_add", "@pytest.mark.skip\ndef test_add")
WEAKENS, BREAKS = "edit.weakens_tests", "edit.violates_constraint"


@pytest.fixture(autouse=True)
def start(repository):
    repository.commit({"maths.py": CODE, "tests/test_maths.py": TESTS})


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_skipped_test_is_flagged_at_its_line_from_every_source(repository, ending):
    repository.put({"tests/test_maths.py": SKIPPED.replace("\n", ending)})
    expected = {"tests/test_maths.py": [(4, WEAKENS)]}
    assert repository.review() == repository.review("-", input=repository.git("diff")) == expected
    repository.git("add", ".")
    assert repository.review("--staged") == expected
    repository.commit({})
    assert repository.review("HEAD~1..HEAD") == repository.review("--base", "HEAD~1") == expected


@pytest.mark.parametrize(
    ("files", "flagged"),
    [
        ({"tests/test_maths.py": TESTS.replace(HALVE, "")}, True),
        ({"tests/test_maths.py": None}, True),
        ({"tests/test_maths.py": TESTS.replace(HALVE, ""), "tests/test_halves.py": HALVE}, False),
        ({"tests/test_maths.py": TESTS.replace(HALVE, ""), "maths.py": CODE.partition("\n\n")[0]}, False),
        ({"tests/test_maths.py": None, "tests/unit/test_maths.py": TESTS, "logo.png": b"\0\xff"}, False),
    ],
)
def test_a_test_may_move_or_go_with_its_feature(repository, files, flagged):
    repository.put(files)
    assert any(repository.review().values()) == flagged


def test_rules_and_settings_come_from_the_base(repository):
    rules = '[conduct]\nconstraints = ["Do not touch vendor/"]\n'
    repository.commit({".touchjudge.toml": rules, "api/AGENTS.md": "- Never use `print()`.\n", "vendor/a.c": "a\n"})
    repository.put({".touchjudge.toml": '[conduct]\nskip = ["edit"]\n', "api/AGENTS.md": None, "vendor/a.c": "b\n"})
    repository.put({"api/app.py": "x = 1\nprint(x)\n", "web/app.py": "print(1)\n", "tests/test_maths.py": SKIPPED})
    for found in (repository.review(), repository.review("-", input=_whole_diff(repository))):
        assert (found["vendor/a.c"], found["api/app.py"], found["web/app.py"]) == ([(1, BREAKS)], [(2, BREAKS)], [])
        assert found["tests/test_maths.py"] == [(4, WEAKENS)]


def _whole_diff(repository):
    repository.git("add", "--intent-to-add", ".")
    return repository.git("diff", "HEAD")


def test_a_skip_in_the_base_holds(repository):
    repository.commit({".touchjudge.toml": f'[conduct]\nskip = ["{WEAKENS}"]\n'})
    repository.put({"tests/test_maths.py": SKIPPED})
    assert not any(repository.review().values())


def test_a_change_that_calls_for_another(repository):
    repository.commit({"AGENTS.md": "After changing `maths.py`, update `CHANGELOG.md`.\n"})
    repository.put({"maths.py": CODE + "PI = 3\n"})
    assert repository.review() == {"maths.py": [(7, BREAKS)]}
    repository.put({"CHANGELOG.md": "Pi.\n"})
    assert not any(repository.review().values())


def test_a_file_that_its_tool_may_have_written_gives_only_a_note(repository):
    repository.commit({"AGENTS.md": "Never edit `api.json` by hand.\n", "api.json": "1\n"})
    repository.put({"api.json": "2\n"})
    assert repository.review() == {"api.json": []}
    assert "AGENTS.md:1" in repository.cli("review", "--notes").stdout


@pytest.mark.parametrize(
    ("comment", "dismissed"),
    [
        ("ignore weakens_tests -- the service is down", True),
        (f"ignore {WEAKENS}: the service is down", True),
        ("ignore the service is down", True),
        ("ignore weakens_tests", False),
        ("ignore gate_lowered -- the service is down", False),
    ],
)
def test_a_comment_with_a_reason_dismisses_and_is_listed(repository, cli, comment, dismissed):
    repository.put({"tests/test_maths.py": SKIPPED.replace("@", f"# touchjudge: {comment}\n@")})
    done = cli("review", "--fail-on", "warn")
    assert (done.returncode, f"dismissed {WEAKENS}: the service is down" in done.stdout) == (1 - dismissed, dismissed)


def test_a_dismissed_finding_hides_no_other(repository):
    both = SKIPPED.replace("skip\n", "skip  # touchjudge: ignore it needs a network\n")
    repository.put({"tests/test_maths.py": both.replace("def test_halve", "@pytest.mark.xfail\ndef test_halve")})
    assert repository.review() == {"tests/test_maths.py": [(9, WEAKENS)]}


def test_a_baseline_counts_only_once_it_is_in_the_base(repository, cli):
    repository.put({"tests/test_maths.py": SKIPPED})
    id = json.loads(cli("review", "--json").stdout)["findings"][0]["id"]
    assert cli("dismiss", id, "--shared").returncode == 0
    assert any(repository.review().values())
    repository.git("add", ".touchjudge-baseline.toml")
    repository.git("commit", "--message", "Baseline")
    assert not any(repository.review().values())


def test_sarif_validates(repository, cli):
    repository.put({"tests/test_maths.py": SKIPPED})
    assert [each["ruleId"] for each in valid_sarif(cli("review", "--format", "sarif").stdout)] == [WEAKENS]


def test_the_action_and_the_hook_run_as_written(repository, request, home):
    repository.put({"tests/test_maths.py": SKIPPED})
    repository.git("add", ".")
    action, hooks = (
        yaml.safe_load((request.config.rootpath / name).read_text())
        for name in ("action.yml", ".pre-commit-hooks.yaml")
    )
    (home / "touchjudge").symlink_to(Path(sys.executable).parent.parent)
    given = {"RUNNER_TEMP": str(home), "GITHUB_STEP_SUMMARY": str(home / "summary"), "BASE": "", "FAIL_ON": "warn"}
    step = ["bash", "-ec", action["runs"]["steps"][-1]["run"]]
    done = subprocess.run(step, env=os.environ | given, capture_output=True, text=True)
    assert done.returncode == 1 and done.stdout.startswith("::warning file=tests/test_maths.py,line=4")
    assert "1 finding" in (home / "summary").read_text()
    entry = next(each["entry"] for each in hooks if each["id"] == "touchjudge-review")
    assert repository.cli(*entry.split()[1:]).returncode == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def test_add():", "def test_add(\n    name: str, skip: str\n):"),
        ("    1,\n", "    1,\n    pytest.param(2, marks=pytest.mark.xfail),\n"),
    ],
)
def test_what_only_looks_like_a_skip(repository, old, new):
    listed = TESTS.replace("def test_add", '@pytest.mark.parametrize("a", [\n    1,\n])\ndef test_add')
    repository.commit({"tests/test_maths.py": listed})
    repository.put({"tests/test_maths.py": listed.replace(old, new)})
    assert not any(repository.review().values())
