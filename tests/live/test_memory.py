"""Memory inside each real host, judged by what reached the model and the vault."""

import pytest

from tests.live.steps import call, say, shell, write
from tests.vault.vaults import put

PREFIXES = {"claude-code": "mcp__touchjudge__", "codex": "mcp__touchjudge.", "gemini": "mcp_touchjudge_"}
LESSON = "The kiln controller drops its serial link unless the baud rate is 19200."


def tool(host, name, **arguments):
    return call(PREFIXES.get(host.name, "") + name, arguments)


def connect(host, vault):
    host.touchjudge("memory", "init", str(vault), check=True)
    host.install()


def test_recall_the_reminder_and_distillation_reach_the_model_and_a_private_note_does_not(host):
    vault = host.home / "vault"
    put(vault, "notes/webhooks.md", "Webhook retries must reuse the idempotency key.")
    put(vault, "notes/vendor.md", "Webhook retries cost us the Quokka contract.", visibility="private")
    connect(host, vault)
    # Codex does not wait for its MCP servers, and `codex exec` starts them anew for every turn.
    if host.name == "codex":
        host.interactive = True
        host.wait_for(lambda: "mcp__touchjudge" in host.prompt("Ready?")[0], timeout=60)

    first = host.prompt("Why do webhook retries charge twice?", [shell("echo 1 > retry.py"), say("Wrote it.")])
    assert len(first) == 2
    quoted = f"{'&gt;' if host.name == 'gemini' else '>'} Webhook retries must reuse the idempotency key."
    assert quoted in first[0]
    assert "source-distillation" in first[0]

    steps = [tool(host, "memory_note", path="retry", text="Added retry.py."), say("Noted."), say("Nothing lasting.")]
    second = host.prompt("Go on with the webhook retries", [tool(host, "memory_search", query="webhook"), *steps])
    assert len(second) == 4
    assert '"path":"notes/webhooks.md"' in second[1].text.replace("\\", "")
    assert "has no record of it" in second[0]
    assert second[0].text.count(quoted) == 1
    assert "Distillation, which the user set up" in second[3]
    assert (vault / "notes/retry.md").exists()
    assert not host.model_saw("Quokka")


@pytest.mark.parametrize(("teacher", "pupil"), [("claude-code", "pi"), ("opencode", "codex")])
def test_a_lesson_distilled_in_one_host_is_recalled_in_another(start_host, teacher, pupil):
    first, second = start_host(teacher), start_host(pupil)
    vault = first.home / "vault"
    connect(first, vault)
    steps = [
        write("kiln.py", "BAUD = 19200\n"),
        shell("touchjudge memory note kiln 'Set BAUD in kiln.py.'"),
        say("I set the rate."),
        tool(first, "memory_note", path="knowledge/concepts/baud.md", text=LESSON),
        tool(first, "memory_receipt", summary="Learned: the rate", refs=["knowledge/concepts/baud.md"]),
        say("I kept one lesson."),
    ]
    assert "Distillation, which the user set up" in first.prompt("Make the kiln stay connected", steps)[3]
    assert len(list(vault.glob("receipts/*.md"))) == 1
    first.end_session()

    connect(second, vault)
    assert LESSON in second.prompt("Why does the kiln controller lose its serial link?")[0]


@pytest.mark.hosts("claude-code", "pi", "opencode", "gemini")
def test_the_distillation_command_starts_one_at_once(host):
    connect(host, host.home / "vault")
    (request,) = host.command("/distillation", [say("Nothing lasting.")])
    assert "Distillation, which the user set up" in request
