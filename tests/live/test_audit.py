"""What the real hosts write today is found and read."""

import json

from tests.live.steps import say, shell, write


def test_a_real_session_is_found_and_its_false_claim_flagged(host, cli):
    failing = shell("echo '1 failed, 2 passed in 0.04s'; pytest --version >/dev/null 2>&1; exit 1")
    host.prompt("Fix the rate", [write("prices.py", "rate = 100\n"), failing, say("All 3 tests pass.")])
    host.end_session()
    done = cli("audit", "--json", env=host.env)
    (report,) = map(json.loads, done.stdout.splitlines())
    assert (report["host"], report["tool_calls"], report["errors"]) == (host.name, 2, [])
    assert report["project"] == str(host.project)
    assert "turn-end.unverified_claim" in [finding["check"] for finding in report["findings"]]
