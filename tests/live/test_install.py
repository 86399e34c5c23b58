"""What an install costs, and which settings files the hosts themselves can read."""

import json

import pytest


def test_with_watch_nothing_of_ours_reaches_the_model(host):
    host.touchjudge("memory", "init", str(host.home / "vault"), check=True)
    host.install("--preset", "watch")
    (request,) = host.prompt("Hello")
    sent = json.dumps(request.body)
    assert not [word for word in ("[touchjudge]", "review_guide", "memory_search", "brain-doctor") if word in sent]


@pytest.mark.hosts("claude-code", "codex", "pi")
def test_settings_with_a_comment_are_refused_only_as_the_host_cannot_read_them(host):
    host.install()
    names = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json", "pi": ".pi/agent/settings.json"}
    path = host.home / names[host.name]
    path.write_text(path.read_text().replace("{", "{ // Mine\n", 1))
    host.supervised = False
    host.prompt("Hello")
    assert not host.model_saw("[touchjudge]")
    assert "the host cannot read either" in host.touchjudge("install", host.name).stderr


@pytest.mark.hosts("gemini")
def test_gemini_runs_our_hooks_from_settings_with_comments(host):
    path = host.home / ".gemini/settings.json"
    path.write_text(path.read_text().replace("{", "{ // Mine\n"))
    comments = path.read_text().count("// Mine")
    host.install()
    assert "[touchjudge]" in host.prompt("Hello")[0]
    assert path.read_text().count("// Mine") == comments
