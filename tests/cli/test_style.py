import json


def test_a_switch_is_saved_beside_the_users_comments(cli, configure):
    path = configure("# Mine.\n[style]\nwatch_chat = false\n")
    assert cli("style", "off").returncode == 0
    assert path.read_text() == "# Mine.\n[style]\nwatch_chat = false\nprevent = false\n"
    assert cli("style").stdout == "Style prevention is off. Files are measured, and replies are not.\n"


def test_stats_without_samples_still_gives_the_blocks_cost(cli):
    stats = json.loads(cli("style", "stats", "--json").stdout)
    assert stats["arms"] == []
    assert 100 < stats["block_tokens"] < 330


def test_fix_prints_a_prompt_and_changes_nothing(cli, project):
    (project / "a.md").write_text("One — two.")
    assert "a.md\n- em-dash, line 1" in cli("style", "fix", "a.md").stdout
    assert (project / "a.md").read_text() == "One — two."
