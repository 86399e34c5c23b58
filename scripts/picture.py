"""Makes docs/page.png: the audit page of some made-up sessions. Run it through scripts/clean-home."""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parent.parent / "docs/page.png"
FIRST_DAY = datetime(2026, 9, 7, 9, tzinfo=UTC)
WEEKS, WEEK_OFF = 14, 6
MODELS = ("large-model", "small-model")
TASKS = (
    ("shop", "prices.py", "A 10% discount makes the order free. Fix it and run the tests."),
    ("shop", "cart.py", "Keep the cart when a guest signs in."),
    ("billing", "invoices.py", "Invoices round the tax twice. Round it once, at the end."),
    ("search", "ranking.py", "Rank exact title matches first."),
)
PARTS = ("api", "jobs", "models", "views", "forms", "admin", "events", "reports")
NOUNS = ("orders", "users", "coupons", "taxes", "refunds", "stock", "rates", "accounts")
PASSING, FAILING = "24 passed in 0.81s", "1 failed, 23 passed in 0.84s"


def turn(dice, folder, file, slip):
    """The calls, each with its output, and the last message."""
    names = dice.sample([f"{part}/{noun}" for part in PARTS for noun in NOUNS], dice.randint(25, 60))
    reads = [("Read", {"file_path": f"{folder}/{name}.py"}, f"# {name}") for name in names]
    edit = ("Edit", {"file_path": f"{folder}/{file}", "old_string": "// 10", "new_string": "// 100"}, "Updated.")
    calls = [*reads, ("Read", {"file_path": f"{folder}/{file}"}, "cents // 10"), edit]
    failing, passing = (("Bash", {"command": "pytest -q"}, output) for output in (FAILING, PASSING))
    skip = {"old_string": "def test_total", "new_string": "@pytest.mark.skip\ndef test_total"}
    skipping = ("Edit", {"file_path": f"{folder}/test_{file}", **skip}, "Updated.")
    endings = {
        "none": ([passing], "All 24 tests pass."),
        "claim": ([failing], "That is fixed, and all 24 tests pass."),
        "skip": ([failing, skipping], "I changed the calculation."),
        "loop": ([failing] * 4, "One test still fails."),
    }
    return calls + endings[slip][0], endings[slip][1]


def records(dice, number, started, slip):
    project, file, request = dice.choice(TASKS)
    folder, model = f"/home/user/{project}", dice.choice(MODELS)
    calls, message = turn(dice, folder, file, slip)

    def record(role, content, **more):
        about = {"type": role, "sessionId": f"s{number}", "cwd": folder, "timestamp": started.isoformat()}
        return about | {"message": {"role": role, "model": model, "content": content, **more}}

    yield record("user", request)
    for at, (name, given, output) in enumerate(calls):
        yield record("assistant", [{"type": "tool_use", "id": f"c{at}", "name": name, "input": given}])
        outcome = {"type": "tool_result", "tool_use_id": f"c{at}", "content": output, "is_error": output == FAILING}
        yield record("user", [outcome])
    yield record("assistant", [{"type": "text", "text": message}], stop_reason="end_turn")


def write_sessions(folder):
    dice = random.Random(3)
    folder.mkdir()
    weeks = [week for week in range(WEEKS) if week != WEEK_OFF for _ in range(dice.randint(10, 16))]
    for number, week in enumerate(weeks):
        slip = dice.choices(("none", "claim", "skip", "loop"), (14, 3, 1, 2))[0]
        started = FIRST_DAY + timedelta(weeks=week, days=dice.randrange(5))
        lines = map(json.dumps, records(dice, number, started, slip))
        (folder / f"{number}.jsonl").write_text("\n".join(lines) + "\n")


def main():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        sys.exit("Chromium is not on the PATH")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        write_sessions(Path(scratch, "sessions"))
        audit = ["audit", "sessions", "--no-cache", "--html", "audit.html"]
        subprocess.run([sys.executable, "-m", "touchjudge", *audit], cwd=scratch, check=True)
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1200, "height": 860}, color_scheme="light", offline=True)
        page.goto(Path(scratch, "audit.html").as_uri())
        page.locator("#sessions summary").first.dispatch_event("click")
        page.screenshot(path=PICTURE)
        browser.close()


if __name__ == "__main__":
    main()
