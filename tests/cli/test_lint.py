import json
import shlex
from pathlib import Path

import pytest
import yaml

TELL = "It works — mostly.\n"


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def reports(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_json_has_the_public_keys(cli):
    [report] = reports(cli("lint", "--json", "--stdin-path", "blog/a.md", input=TELL))
    assert (report["path"], report["register"], report["words"]) == ("blog/a.md", "narrative", 3)
    assert report["score"] > 0
    [finding] = report["findings"]
    assert finding.pop("message")
    assert finding == {
        "check": "style.em-dash",
        "action": "warn",
        "line": 1,
        "column": 10,
        "probability": None,
        "rule": None,
        "evidence": [{"line": 1, "quote": TELL.strip()}],
    }


def test_a_folder_honours_every_gitignore_above_and_below(cli, project):
    ignores = {".gitignore": "\ufeffbuilt/\r\n*.gen.md\r\n!\r\n", "site/deep/.gitignore": "!keep.gen.md\n/local.md\n"}
    names = "a.md built/a.md b.gen.md deep/keep.gen.md deep/local.md deep/c.py logo.png node_modules/a.md"
    put(project, ignores | {f"site/{name}": "" for name in names.split()})
    (project / "site/loop").symlink_to(project)
    paths = [report["path"] for report in reports(cli("lint", "--json", "site", "site/a.md", "site/b.gen.md"))]
    assert paths == ["site/a.md", "site/deep/c.py", "site/deep/keep.gen.md", "site/b.gen.md"]


def test_a_bad_file_does_not_stop_the_batch(cli, project):
    (project / "a.md").write_bytes(b"caf\xe9")
    put(project, {"b.md": TELL})
    result = cli("lint", "gone.md", ".")
    assert result.returncode == 2
    assert "b.md:1:10: warn style.em-dash" in result.stdout
    assert "a.md: not UTF-8" in result.stderr
    assert "2 files could not be fully checked" in result.stderr


@pytest.mark.parametrize(
    ("text", "options", "code"),
    [
        (TELL, "", 0),
        (TELL, "--fail-on warn", 1),
        ("One; two.", "--fail-on warn", 0),
        ("One; two.", "--fail-on note", 1),
    ],
)
def test_the_exit_status_follows_fail_on(cli, text, options, code):
    assert cli("lint", "-", *options.split(), input=text).returncode == code


def test_github_annotations_escape_the_path(cli, project):
    put(project, {"a,b.md": TELL})
    assert cli("lint", "--format", "github", ".").stdout.startswith(
        "::warning file=a%2Cb.md,line=1,col=10,title=style."
    )


def test_folders_above_the_project_do_not_set_the_register(cli, home):
    put(home, {"docs/app/.git/HEAD": "", "docs/app/a.md": ""})
    assert reports(cli("lint", "--json", home / "docs/app/a.md"))[0]["register"] == "unknown"


def test_a_bad_pattern_in_the_config_is_named(cli, configure):
    configure('[[style.patterns]]\nid = "mine"\nregex = "("\nfix = "None."')
    result = cli("lint", "-", input=TELL)
    assert "the regex of `mine` is not valid" in result.stderr
    assert "em-dash" in result.stdout


def test_the_pre_commit_hook_fails_on_a_tell(cli, project):
    put(project, {"a.md": TELL})
    hooks = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    assert cli(*shlex.split(hooks[0]["entry"])[1:], "a.md").returncode == 1
