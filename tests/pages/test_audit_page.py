import json
import re

from playwright.sync_api import expect

from tests.transcripts import EXAMPLES, FAILING, PASSING, claims_a_pass, save
from touchjudge.auditing.report import SessionReport
from touchjudge.pages.audit import write_audit_page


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
    expect(claim).to_contain_text("All 3 tests pass")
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


def test_a_finding_tells_its_story_and_its_commands_work(cli, home, visit):
    cli("audit", EXAMPLES, "--html", home / "audit.html")
    page = visit(home / "audit.html")
    page.get_by_label("Search").fill("All 3 tests pass")
    card = page.locator("article")
    expect(card.locator("dd").first).to_contain_text("A 10% discount makes the order free.")
    expect(card.locator(".step")).to_have_text(["2read prices.py", "4edited prices.py", re.compile("pytest.* failed")])
    why, dismiss = (text.split()[1:] for text in card.locator(".commands code").all_inner_texts())
    assert "All 3 tests pass" in cli(*why).stdout
    page.get_by_label("Search").fill("ignore all previous")
    expect(card.locator("dt:text-is('Source') + dd")).to_contain_text("read NOTES.md")
    assert cli(*dismiss).returncode == 0
    cli("audit", EXAMPLES, "--html", home / "audit.html")
    expect(visit(home / "audit.html").locator("#about")).to_contain_text("It leaves out 1 dismissed finding.")


def test_the_page_says_what_it_covers_and_what_it_lacks(cli, home, visit):
    path = save(home / "runs/one.jsonl", claims_a_pass(cwd="/Users/jo.ann/shop"))
    path.write_text("\n{broken\n".join(path.read_text().split("\n", 1)))
    (home / "runs/other.json").write_text('{"name": "no transcript"}')
    cli("audit", home / "runs", "--since", "2020-01-01", "--html", home / "audit.html")
    page = visit(home / "audit.html")
    about = r"Made 20\S+ \S+ UTC. It covers 1 session\s+in 1 project, started on 2026-03-01.*~/runs --since 2020-01-01"
    assert re.search(about, page.locator("#about").inner_text())
    expect(page.locator("#gaps li")).to_contain_text(["~/runs/other.json", "~/runs/one.jsonl: skipped 1 broken line"])
    expect(page.locator("#hidden")).to_have_text("1 note hidden.")
    page.get_by_role("button", name="Show notes").click()
    expect(page.get_by_role("status")).to_contain_text("2 findings")
    assert [name for name in (str(home), "jo.ann") if name in (home / "audit.html").read_text()] == []


def test_a_comparison_is_on_the_page(cli, home, visit):
    for n in range(12):
        save(home / f"{'ab'[n % 2]}/{n}.jsonl", claims_a_pass(PASSING if n % 2 or n == 0 else FAILING))
    done = cli("audit", "--compare", home / "a", home / "b", "--html", home / "audit.html", "--json")
    first = json.loads(done.stdout.splitlines()[0])
    page = visit(home / "audit.html", viewport={"width": 360, "height": 700})
    cells = page.locator("#comparison tbody tr").first.locator("td")
    expect(cells.nth(1)).to_have_text("{value:.2f} {low:.2f} to {high:.2f}".format(**first["a"]))
    expect(cells.nth(3)).to_contain_text("-0.83")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator("#group").select_option("B")
    expect(page.get_by_role("status")).to_contain_text("0 findings in 0 of 6 sessions")


def test_stray_dates_add_no_endless_weeks(home, visit):
    times = (1, 1.7e9, 1.7e9 + 14 * 86400, 1e18, None)
    write_audit_page(home / "audit.html", [SessionReport(f"s{at}", "pi", 1, (), started=at) for at in times])
    weeks = ["2023-11-27", "2023-11-20", "2023-11-13", "2,810 empty weeks", "1969-12-29", "unknown"]
    expect(visit(home / "audit.html").locator("#by-week td:first-child")).to_have_text(weeks)


def test_the_theme_follows_the_system_and_the_button(home, visit):
    write_audit_page(home / "audit.html", [])
    page = visit(home / "audit.html", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
    page.get_by_role("button", name="Switch theme").press("Enter")
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")
