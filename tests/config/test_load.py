import json
import os

import pytest

from touchjudge.config.load import load


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")


@pytest.fixture
def settings(project):
    return lambda **variables: load(project, {**os.environ, **variables})


def test_defaults(settings):
    found = settings(TYPESAFE_API_KEY="a key alone is no choice")
    modes = [getattr(found, name).mode for name in ("conduct", "style", "brevity", "memory", "compaction")]
    assert modes == ["log", "enforce", "log", "enforce", "enforce"]
    assert (found.judge.backend, found.sources, found.problems) == ("embedded", {}, ())


def test_a_file_as_windows_saves_it(settings, configure):
    configure("").write_bytes(b'\xef\xbb\xbf[Conduct]\r\n\r\nMode = "Enforce"\r\nconstraints = "Never run git"\r\n')
    assert (settings().conduct.mode, settings().conduct.constraints) == ("enforce", ("Never run git",))


def test_bad_values_fall_back_one_at_a_time(settings, configure):
    path = configure('[brevity]\nmode = "loud"\nprompt = 0\nagent_shell = 99\ncolour = 1')
    found = settings()
    assert (found.brevity.mode, found.brevity.prompt, found.brevity.agent_shell) == ("log", 160, 99)
    assert len(found.problems) == 3
    assert found.problems[0] == f"{path}: `brevity.mode` is ignored: it must be one of off, log, advise, enforce"


@pytest.mark.parametrize("text", ["[conduct", "a = " + "[" * 5000, "#" * 300_000], ids=["cut", "deep", "large"])
def test_an_unreadable_file_is_named_and_ignored(settings, configure, text):
    path = configure(text)
    assert settings().conduct.mode == "log"
    assert settings().problems[0].startswith(str(path))


def test_a_project_may_add_constraints_skip_and_lower(settings, configure, project):
    configure('[conduct]\nmode = "enforce"\nconstraints = ["Mine"]')
    put(project / ".touchjudge.toml", '[conduct]\nmode = "advise"\nconstraints = ["Theirs"]\nskip = ["progress"]')
    found = settings()
    assert (found.conduct.mode, found.conduct.constraints) == ("advise", ("Mine", "Theirs"))
    assert "lowers conduct from enforce to advise" in found.notices[0]
    assert "skips progress" in found.notices[1]


def test_a_project_may_do_nothing_else(settings, project):
    text = 'locked = []\n[judge]\nbackend = "openai"\n[memory]\nvault = "/x"\n[brevity]\nmode = "enforce"\nprompt = 1'
    put(project / ".touchjudge.toml", text + '\n[projects."/".judge]\nurl = "x"\n[nothing]\nmode = "off"')
    assert settings().sources == {}
    assert len(settings().problems) == 6


@pytest.mark.parametrize(("name", "table"), [(".touchjudge.toml", "[conduct]\n"), (".claude/truthsayer.toml", "")])
def test_a_locked_capability_only_gains_constraints(settings, configure, project, name, table):
    configure('locked = ["conduct"]\n[conduct]\nmode = "enforce"')
    put(project / name, table + 'mode = "off"\nskip = ["edit"]\nconstraints = ["More"]')
    found = settings().conduct
    assert (found.mode, found.skip, found.constraints) == ("enforce", (), ("More",))


def test_truthsayers_rules_are_adopted_and_its_judge_is_not(settings, home):
    put(home / ".config/truthsayer/config.toml", 'mode = "advise"\nskip = ["edit"]\nbackend = "openrouter"')
    assert (settings().conduct.mode, settings().conduct.skip, settings().judge.backend) == (
        "advise",
        ("edit",),
        "embedded",
    )
    assert settings(TRUTHSAYER_MODE="enforce").conduct.mode == "enforce"


def test_timbres_variables(settings):
    assert settings(TIMBRE="0").style.mode == "off"
    style = settings(TIMBRE="1", TIMBRE_PREVENT="0", TIMBRE_WATCH_CHAT="0").style
    assert (style.mode, style.prevent, style.watch_chat) == ("enforce", False, False)


def test_beyins_files_and_variables(settings, home):
    compact = {"enabled": True, "tokens": 9000, "percent": 0.01, "jev": False, "deferMax": 1}
    put(home / ".config/beyin/pi-hook.json", {"injectionOnly": {"/a": {"damitma": True}}, "compact": compact})
    put(home / ".config/beyin/damitma.json", {"cooldownMinutes": 5, "maxCandidates": 9})
    put(home / ".config/beyin/jev.json", {"enabled": True, "mode": "shadow", "model": "typesafe/jev"})
    found = settings(BEYIN_VAULT="/v", BEYIN_LANG="tr", BEYIN_COMPACT_DEFER_MAX="0")
    memory, compaction = found.memory, found.compaction
    assert (memory.vault, memory.language, memory.relevance, found.judge.model) == ("/v", "tr", "shadow", "")
    assert (memory.inject_only["/a"].distillation, memory.cooldown_minutes, memory.max_candidates) == (True, 5, 5)
    assert (compaction.trigger, compaction.tokens, compaction.percent) == (True, 9000, 0.6)
    assert (compaction.gate, compaction.deferrals) == (False, 0)


def test_a_current_name_beats_a_legacy_one(settings):
    assert settings(BEYIN_DAMITMA="0").memory.distillation == "off"
    assert settings(BEYIN_DAMITMA="0", BEYIN_DISTILLATION="1").memory.distillation == "auto"
    assert settings(BEYIN_DISTILLATION="0", BEYIN_DISTILLATION_MODE="offer").memory.distillation == "off"


def test_a_relative_vault_is_one_folder_for_every_process(settings, configure, home, project):
    configure('[memory]\nvault = "notes"')
    assert settings().memory.vault == str(home / "notes")
    assert settings(BEYIN_VAULT="notes").memory.vault == str(project / "notes")


def test_our_own_variables(settings):
    found = settings(TOUCHJUDGE_BREVITY_AGENT_SHELL="120")
    assert (found.brevity.agent_shell, found.sources) == (
        120,
        {"brevity.agent_shell": "TOUCHJUDGE_BREVITY_AGENT_SHELL"},
    )


def test_mode_persists_and_keeps_comments(cli, settings, configure):
    path = configure("# mine\n[brevity]\nprompt = 200 # roomy\n")
    assert cli("mode", "Brevity", "enforce").returncode == 0
    assert settings().brevity.mode == "enforce"
    assert "# mine\n[brevity]\nprompt = 200 # roomy\n" in path.read_text()


def test_mode_for_one_project_covers_its_worktrees_only(cli, home, project):
    assert cli("mode", "conduct", "advise", "--project").returncode == 0
    put(home / "tree/.git", f"gitdir: {project}/.git/worktrees/tree\n")
    assert [load(folder, {}).conduct.mode for folder in (project, home / "tree", home)] == ["advise", "advise", "log"]
    assert not (project / ".touchjudge.toml").exists()


def test_mode_says_what_overrides_it(cli, project):
    put(project / ".touchjudge.toml", '[conduct]\nmode = "off"')
    assert "stays off, because of" in cli("mode", "conduct", "enforce").stderr


def test_mode_leaves_a_broken_file_alone(cli, configure):
    path = configure("[conduct")
    done = cli("mode", "conduct", "enforce")
    assert (done.returncode, path.read_text()) == (2, "[conduct")
    assert str(path) in done.stderr
