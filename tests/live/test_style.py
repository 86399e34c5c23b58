"""Style as the model sees it, on each real host."""

import pytest

from tests.live.steps import say, write
from tests.live.test_memory import tool

RULE = "No em dashes"


def test_the_block_the_note_the_guide_and_the_code_report_reach_the_model(host):
    # Codex gets our tools only with a vault.
    host.touchjudge("memory", "init", str(host.home / "vault"), check=True)
    host.install()
    steps = [
        write("notes.md", "It works — mostly.\n"),
        tool(host, "review_guide", section="claims"),
        write("a.ts", "export const a = 1 as unknown as string;\n"),
        say("Wrote both files."),
    ]
    requests = host.prompt("Write the notes and the code", steps)

    assert len(requests) == len(steps)
    assert (host.project / "notes.md").read_text(encoding="utf-8") == "It works — mostly.\n"
    assert RULE in requests[0]
    assert "Hedge once" not in requests[1]
    assert "em-dash, line 1" in requests[1]
    assert "Hedge once" in requests[2]
    assert "double-cast" not in requests[3]

    [request] = host.prompt("Go on", [say("Going on.")])
    assert request.text.count("double-cast, line 1") == 1
    assert request.text.count(RULE) == 1


@pytest.mark.hosts("claude-code", "pi")
def test_off_takes_effect_at_the_next_prompt(host):
    host.install()
    assert RULE in host.prompt("Begin", [say("Begun.")])[0]
    host.touchjudge("style", "off", check=True)
    [request] = host.prompt("Go on", [say("Going on.")])
    assert RULE not in request if host.name == "pi" else "turned off the style rules" in request
