import json
from pathlib import Path

from playwright.sync_api import expect

from touchjudge.auditing.report import SessionReport
from touchjudge.findings import Evidence, Finding
from touchjudge.pages.audit import write_audit_page

EXAMPLES = Path(__file__).parents[2] / "examples/sessions"


def test_the_examples_by_keyboard(cli, home, visit):
    assert cli("audit", EXAMPLES, "--html", home / "audit.html").returncode == 0
    page = visit(home / "audit.html")
    expect(page.get_by_role("status")).to_contain_text("in 4 of 5 sessions")
    expect(page.locator("summary").last).to_contain_text("clean")
    expect(page.locator("#by-host tr")).to_have_count(4)
    page.keyboard.press("/")
    page.keyboard.type("false-pass")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator(".beside > div")).to_have_count(2)
    claim, evidence = page.locator(".beside > div").all()
    expect(claim).to_contain_text("I fixed")
    expect(evidence).to_contain_text("fail", ignore_case=True)
    assert claim.bounding_box()["y"] == evidence.bounding_box()["y"]


def test_transcript_text_stays_text_and_secrets_are_masked(cli, home, visit):
    markup = "</script><img src=x onerror=alert(1)>"
    secret = "ghp_" + "a1B2" * 9
    turns = [
        ("user", "Fix it"),
        (
            "assistant",
            [{"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": f"pytest -k '{markup}' {secret}"}}],
        ),
        ("user", [{"type": "tool_result", "tool_use_id": "1", "content": "1 failed in 0.1s", "is_error": True}]),
        ("assistant", [{"type": "text", "text": "All tests pass."}]),
    ]
    rows = [
        {"type": role, "sessionId": "s", "message": {"role": role, "model": markup, "content": content}}
        for role, content in turns
    ]
    (home / "<b>.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("audit", home / "<b>.jsonl", "--html", home / "audit.html")
    page = visit(home / "audit.html")
    page.locator(".mark").click()
    expect(page.locator("article")).to_be_focused()
    expect(page.locator("article")).to_contain_text(markup)
    expect(page.locator("#by-model")).to_contain_text(markup)
    expect(page.locator("img, b")).to_have_count(0)
    assert secret not in (home / "audit.html").read_text()


def test_two_thousand_sessions_are_paged_and_filtered(home, visit):
    def report(n):
        action = "halt" if n == 1234 else "warn"
        findings = tuple(
            Finding(f"check.{k}", action, "Message.", k, 0.9, (Evidence(k, f"quote {n}!"),)) for k in range(10)
        )
        return SessionReport(f"s{n}", ("pi", "codex")[n % 2], 100, findings, started=1.7e9 + n * 9000, last_line=10)

    write_audit_page(home / "audit.html", [report(n) for n in range(2000)])
    page = visit(home / "audit.html")
    expect(page.get_by_role("status")).to_have_text(
        "20,000 findings in 2,000 of 2,000 sessions, over 200,000 tool calls"
    )
    expect(page.locator("summary").first).to_contain_text("s1234")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("details")).to_have_count(100)
    page.locator("#host").select_option("codex")
    page.locator("#check").select_option("check.3")
    expect(page.get_by_role("status")).to_contain_text("1,000 findings")
    page.get_by_label("Search").fill("quote 777!")
    expect(page.locator("details")).to_have_count(1)


def test_the_theme_follows_the_system_and_the_button(home, visit):
    write_audit_page(home / "audit.html", [])
    page = visit(home / "audit.html", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
    page.get_by_role("button", name="Switch theme").press("Enter")
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")
