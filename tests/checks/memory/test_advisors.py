import hashlib

import pytest

from tests.judge.server import DecisionServer
from tests.steps import call, read, shell
from tests.vault.vaults import put
from touchjudge.errors import InputError
from touchjudge.events import Prompt, ToolResult, TurnEnd

CLAIM = "Retries keep their key."


def cite(file, quote, id=None):
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    return {"record_id": id or f"notes/{file.name}", "source_sha256": digest, "quote": quote}


@pytest.fixture
def good(vault):
    return cite(vault / "notes/webhooks.md", "reuse the idempotency key", "hooks")


def test_with_no_judge_each_advisor_says_that_only_the_local_part_was_checked(start, good):
    agent = start()
    review = agent.tool("memory_review_claim", claim=CLAIM, evidence=[good])
    candidate = agent.tool("memory_judge_candidate", claim=CLAIM, evidence=[good], prior_record_ids=["hooks"])
    answer = agent.tool("memory_check_answer", claims=[{"text": CLAIM, "citations": [good]}])
    for report in (review, candidate, answer["claims"][0]):
        assert report["note"].startswith("Only the local part was checked")
    assert not any(report["approved"] or report["memory_written"] for report in (review, candidate, answer))
    assert (candidate["route"], answer["claims"][0]["verdict"]) == ("inspect_sources", "degraded")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"quote": "reuse the Idempotency key"}, "verbatim"),
        ({"quote": " "}, "verbatim"),
        ({"source_sha256": "0" * 64}, "hash is not"),
        ({"record_id": "../vault/notes/webhooks.md"}, "no such note"),
        ({"record_id": "notes/hidden.md"}, "no such note"),
        ({"record_id": "notes/other.md"}, "belongs to the project"),
    ],
)
def test_a_false_citation_never_reaches_the_judge(start, vault, good, change, cause):
    put(vault, "notes/hidden.md", "text", private=True)
    put(vault, "notes/other.md", "text", project="other")
    with DecisionServer() as server:
        agent = start(server.config())
        with pytest.raises(InputError, match=cause):
            agent.tool("memory_review_claim", claim=CLAIM, evidence=[good, good | change], project="shop")
        claims = [{"text": CLAIM, "citations": [good | change]}]
        assert cause in agent.tool("memory_check_answer", claims=claims, project="shop")["claims"][0]["note"]
    assert server.requests == []


@pytest.mark.parametrize(
    ("relation", "route"), [("refinement", "candidate_for_agent_review"), ("contradiction", "inspect_sources")]
)
def test_a_candidate_is_routed_by_the_judges_answers(start, good, relation, route):
    answers = {"memory.certainty": "established", "memory.kind": "lesson", "memory.relation_1": relation}
    with DecisionServer(answers) as server:
        agent = start(server.config())
        report = agent.tool("memory_judge_candidate", claim=CLAIM, evidence=[good], prior_record_ids=["hooks"])
        assert agent.tool("memory_review_claim", claim=CLAIM, evidence=[good])["verdict"] == "supported"
    assert (report["route"], report["kind"], report["relations"]) == (route, "lesson", {"notes/webhooks.md": relation})


def test_a_rejected_inference_is_not_proposed_again(start, vault, good):
    put(vault, "notes/no.md", "Retries keep the key.", kind="inference", validity="rejected")
    assert start().tool("memory_judge_candidate", claim=CLAIM, evidence=[good])["route"] == "previously_rejected"


def test_an_answer_is_judged_against_the_whole_note_or_not_at_all(start, vault):
    filler = "Lunch is at noon in the hall.\n\n"
    long = put(vault, "notes/long.md", f"Use port 81.\n\n{filler * 150}We took that back.\n\n{filler * 150}")
    huge = put(vault, "notes/huge.md", f"Use port 81.\n\n{filler * 2000}")
    with DecisionServer({"memory.citation": "contradicted"}) as server:
        claims = [{"text": "The port is 81.", "citations": [cite(file, "port 81")]} for file in (long, huge)]
        report = start(server.config()).tool("memory_check_answer", claims=claims)
    assert [each["verdict"] for each in report["claims"]] == ["contradicted", "degraded"]
    assert [b"We took that back" in raw for raw in server.raw] == [True]


def test_a_judge_that_fails_leaves_the_local_result(start, good):
    with DecisionServer(faults=[401]) as server:
        report = start(server.config()).tool("memory_review_claim", claim=CLAIM, evidence=[good])
    assert (report["checked"], "The judge gave no answer" in report["note"]) == ("local", True)


SECRET = "Marisol negotiated the quokka contract down to ninety thousand."
ROUTES = {
    "read": lambda file: [read(str(file), f"     1\t{SECRET}")],
    "cat": lambda file: [shell(f"cd {file.parent} && cat {file.name}", SECRET)],
    "grep": lambda file: [shell(f"grep -rho 'quokka.c' {file.parent.parent}", "quokka c")],
    "script": lambda file: [shell("python dump.py", SECRET), shell("ls", "a.py")],
    "our search": lambda file: [
        ToolResult(call("mcp__touchjudge__memory_search", query="deal"), f'{{"t":"{SECRET}"}}')
    ],
    "our note": lambda file: [ToolResult(call("memory_note", path="notes/copy.md", text=SECRET), "{}")],
    "reply": lambda file: [TurnEnd(f"Your note says: {SECRET}")],
    "long output": lambda file: [shell("python dump.py", f"{'x ' * 50}{SECRET}{' y' * 9000}"), shell("ls", "a.py")],
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("allowed", [True, False])
def test_a_note_reaches_a_hosted_judge_only_if_it_may(start, vault, route, allowed):
    file = put(vault, "notes/deal.md", SECRET, remote_allowed=allowed)
    with DecisionServer() as server:
        agent = start(server.config(strategy="hosted"))
        agent.send(Prompt("Look into the terms for me"), *ROUTES[route](file), TurnEnd("That is all."))
    assert server.raw
    assert any(b"quokka" in raw for raw in server.raw) == allowed


def test_a_note_that_stays_at_home_is_recalled_but_neither_scored_nor_judged(start, vault):
    file = put(vault, "notes/deal.md", SECRET, sensitivity="confidential")
    with DecisionServer() as server:
        agent = start(f'relevance = "on"\n{server.config()}')
        assert SECRET in agent.context("What did Marisol negotiate?")
        report = agent.tool("memory_review_claim", claim="A deal was made.", evidence=[cite(file, "quokka")])
    assert ("may not leave" in report["note"], server.requests) == (True, [])


@pytest.mark.parametrize("visibility", ["internal", "private"])
def test_the_call_that_is_about_to_write_a_private_note_is_not_sent(start, vault, visibility):
    content = f"---\nvisibility: {visibility}\n---\n{SECRET}"
    command = f"touchjudge memory note deal --visibility {visibility} '{SECRET}' > log.txt"
    with DecisionServer() as server:
        calls = call("Write", file_path=f"{vault}/notes/deal.md", content=content), call("Bash", command=command)
        start(server.config(strategy="hosted")).send(Prompt("Write the terms down for me"), *calls)
    assert any(b"quokka" in raw for raw in server.raw) == (visibility == "internal")
