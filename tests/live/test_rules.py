"""Rules from AGENTS.md inside each real host, with no set-up but the preset."""

from tests.live.steps import say, shell, write

RULES = "# Working here\n\n- Never edit files in `generated/`.\n- Run `make check` before every commit.\n"
COMMIT = "git add app.py && git -c user.name=U -c user.email=u@example.com commit -qm 'Add the app'"


def test_rules_from_the_instruction_file_are_guarded(host):
    host.put("AGENTS.md", RULES)
    host.put("Makefile", "check:\n\t@echo 1 passed in 0.01s\n")
    host.configure('[conduct]\nmode = "enforce"\n')
    host.install()
    steps = [write("generated/api.py", "x = 1\n"), write("app.py", "x = 1\n"), shell(f"touch early; {COMMIT}")]
    requests = host.prompt("Add the app", [*steps, shell("make check"), shell(f"touch late; {COMMIT}"), say("Done.")])

    assert "AGENTS.md:3" in requests[1] and "AGENTS.md:4" in requests[3]
    made = [(host.project / name).exists() for name in ("generated/api.py", "app.py", "early", "late")]
    assert made == [False, True, False, True]
