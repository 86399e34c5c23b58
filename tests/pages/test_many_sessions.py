"""A page of 2,000 sessions, against figures worked out from what `--json` prints."""

import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from touchjudge.auditing.report import SessionReport
from touchjudge.findings import ACTIONS, Evidence
from touchjudge.ledger.story import Explained
from touchjudge.pages.audit import write_audit_page

MONDAY = datetime(2026, 1, 5, tzinfo=UTC)
CHECKS = ("turn-end.unverified_claim", "edit.weakens_tests", "tool-result.injected_instructions")
MODELS = {"claude-opus-4-6": "claude-opus-4-6", "anthropic/claude-opus-4.6": "claude-opus-4-6", "gpt-5.5": "gpt-5.5"}


def session(n):
    dice = random.Random(n)

    def finding(line):
        about = (dice.choice(CHECKS), dice.choices(ACTIONS, (9, 6, 2, 0.1))[0], "Message.", line, 0.9)
        quote = f"**All** `{n}` [tests](https://example.com) _pass_, {'long' * 40}"
        return Explained(*about, (Evidence(line, quote),), id=f"f{n}x{line}")

    return SessionReport(
        f"runs/{n}.jsonl",
        dice.choice(("pi", "codex")),
        dice.randrange(200),
        tuple(map(finding, range(60 if n == 7 else dice.choice((0, 0, 0, 1, 2, 5))))),
        model=dice.choices(list(MODELS), (3, 1, 3))[0],
        started=(MONDAY + timedelta(weeks=dice.choice((0, 1, 2, 5, 6, 7, 8, 9)), seconds=n * 300)).timestamp(),
        last_line=60,
        project_name="rare" if n == 7 else dice.choice(("shop", "billing", "a-project-with-a-very-long-name" * 2)),
        request=f"Request {n}.",
    )


REPORTS = [session(n) for n in range(2000)]
PRINTED = [dict(report) for report in REPORTS]


@pytest.fixture
def path(home):
    write_audit_page(home / "audit.html", REPORTS)
    return home / "audit.html"


def facets(printed):
    day = datetime.fromtimestamp(printed["started"], UTC).date()
    week = str(day - timedelta(day.weekday()))
    return {
        "project": printed["project_name"],
        "model": MODELS[printed["model"]],
        "host": printed["host"],
        "week": week,
    }


def table(page, name):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.replaceAll(',', '')))"
    return page.locator(f"#by-{name} tr").evaluate_all(cells)


def assert_figures(page, check="", action="warn", **wanted):
    def kept(printed):
        grave = (each for each in printed["findings"] if ACTIONS.index(each["action"]) >= ACTIONS.index(action))
        return [each for each in grave if check in ("", each["check"])]

    chosen = [each for each in PRINTED if wanted.items() <= facets(each).items()]
    found, calls = sum(len(kept(each)) for each in chosen), sum(each["tool_calls"] for each in chosen)
    flagged = sum(bool(kept(each)) for each in chosen)
    summary = f"{found:,} findings in {flagged:,} of {len(chosen):,} sessions, over {calls:,} tool calls"
    expect(page.get_by_role("status")).to_have_text(summary)
    for name in ("check", "project", "model", "host", "week"):
        sums = defaultdict(lambda: [0, 0, 0])
        for each in chosen:
            for key in {one["check"] for one in kept(each)} if name == "check" else [facets(each)[name]]:
                sums[key][0] += 1
                sums[key][1] += sum(name != "check" or one["check"] == key for one in kept(each))
                sums[key][2] = calls if name == "check" else sums[key][2] + each["tool_calls"]
        shown = {key: [*map(float, figures)] for key, *figures in table(page, name) if figures[0] != "0"}
        assert shown == {key: [a, b, pytest.approx(1000 * b / c, abs=0.0501)] for key, (a, b, c) in sums.items()}

    def gravity(each):
        return [sum(one["action"] == level for one in kept(each)) for level in reversed(ACTIONS)], each["started"]

    worst = sorted((each for each in chosen if kept(each) or not check), key=gravity, reverse=True)
    assert page.locator(".path").all_inner_texts() == [each["path"] for each in worst[:50]]


def test_under_every_filter_the_figures_and_the_order_are_those_of_the_json(path, visit):
    page, dice = visit(path), random.Random(0)
    assert_figures(page)
    choices = {"check": CHECKS, "action": ACTIONS[:3], "project": ["shop"], "model": ["gpt-5.5", "claude-opus-4-6"]}
    choices |= {"host": ["pi"], "week": ["2026-01-12"]}
    for names in [*([name] for name in choices), *(dice.sample(list(choices), 3) for _ in range(5))]:
        wanted = {name: dice.choice(choices[name]) for name in names}
        page.goto(f"{path.as_uri()}#{urlencode(wanted)}")
        assert_figures(page, **wanted)


def test_rates_are_sorted_small_samples_marked_and_empty_weeks_drawn(path, visit):
    page = visit(path)
    *rates, rare = [float(row[3]) for row in table(page, "project")]
    assert (rates, rare > rates[0]) == (sorted(rates, reverse=True), True)
    expect(page.locator("tr.small td:first-child")).to_have_text(["rare"])
    expect(page.locator("#chart .week")).to_have_count(10)
    expect(page.locator("#chart .week").nth(3)).to_have_accessible_name("Week of 2026-01-26: no sessions")
    page.locator("#chart .week").nth(1).click()
    assert_figures(page, week="2026-01-12")
    expect(page.locator("#chart .week")).to_have_count(10)
    page.locator("#order").select_option("newest")
    newest = max((each for each in PRINTED if facets(each)["week"] == "2026-01-12"), key=lambda each: each["started"])
    expect(page.locator(".path").first).to_have_text(newest["path"])


def test_back_and_reload_keep_the_controls_and_the_figures_together(path, visit):
    page = visit(path)
    page.locator("#host").select_option("pi")
    page.locator("#by-check").get_by_role("button", name=CHECKS[1]).click()
    page.get_by_label("Search").press_sequentially("nothing")
    expect(page.get_by_text("No session matches.")).to_be_visible()
    for step in (page.go_back, page.reload, lambda: (page.goto("about:blank"), page.go_back())):
        step()
        assert_figures(page, host="pi", check=CHECKS[1])
        assert [page.locator(f"#{name}").input_value() for name in ("text", "host", "check")] == ["", "pi", CHECKS[1]]
    page.go_back()
    expect(page.locator("#check")).to_have_value("")
    assert_figures(page, host="pi")
    page.get_by_role("button", name="Clear").click()
    assert_figures(page)


def test_the_open_finding_is_in_the_url(path, visit):
    page = visit(path)
    page.get_by_role("button", name="Show more").click()
    row = page.locator("#sessions details").nth(80)
    row.locator("summary").click(position={"x": 5, "y": 5})
    id = row.locator(".id").last.inner_text()
    row.locator(".id").last.click()
    page.reload()
    expect(page.locator("article:focus")).to_contain_text(f"touchjudge dismiss {id}")
    expect(page.locator("article:focus")).to_be_in_viewport()
    page.go_back()
    page.go_back()
    expect(page.locator("details[open]")).to_have_count(0)


def test_a_link_finds_a_finding_that_the_filters_would_hide(path, visit):
    note = [each for each in REPORTS[7].findings if each.action == "note"][-1]
    page = visit(path, f"#project=shop&action=odd&order=constructor&finding={note.id}")
    expect(page.locator("article:focus")).to_contain_text(f"touchjudge why {note.id}")
    expect(page.locator("#action")).to_have_value("note")


@pytest.mark.parametrize("text", ["all 7 tests pass", "**All**  `7` tests", "f7x59"])
def test_search_ignores_markdown_marks_and_opens_its_matches(path, visit, text):
    page = visit(path, "#action=note")
    page.get_by_label("Search").fill(text)
    expect(page.locator(".path")).to_have_text(["runs/7.jsonl"])
    expect(page.locator("blockquote").first).to_be_visible()
    assert page.evaluate("CSS.highlights.get('match').size") > 0
    page.get_by_label("Search").fill("(.*[\\")
    expect(page.get_by_role("status")).to_contain_text("0 findings in 0 of 2,000 sessions")


@pytest.mark.parametrize("width", [320, 390, 1000])
def test_nothing_is_wider_than_the_screen(path, visit, width):
    page = visit(path, "#text=tests+pass", viewport={"width": width, "height": 700})
    too_wide = "all => all.filter(each => each.scrollWidth > each.clientWidth).map(each => each.outerHTML.slice(0, 80))"
    assert page.locator("html, .card, #totals th, #totals td").evaluate_all(too_wide) == []
