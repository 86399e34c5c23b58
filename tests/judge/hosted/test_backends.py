import json
import logging
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.judge.server import MODEL, DecisionServer
from tests.judge.sessions import settings
from touchjudge.config.tables.judge import JudgeSettings
from touchjudge.judge.hosted import health, wire
from touchjudge.judge.hosted.endpoint import BACKENDS
from touchjudge.judge.hosted.gate import Gate
from touchjudge.judge.hosted.keys import FROM_PI, find_key
from touchjudge.judge.hosted.preview import Preview
from touchjudge.judge.protocol import JudgeError, Question
from touchjudge.store import spending
from touchjudge.store.store import Store

KEY = "dummy0key0for0loopback"
STATE = {"task": "Çöz: fix the parser", "tool": {"name": "Bash", "input": {"command": "pytest"}}}
QUESTIONS = {
    "r.done": Question("noul", "Is it done?", {"true": "It is.", "false": "It is not."}),
    "r.tier": Question("choice", "Which tier?", {"cheap": "Small.", "frontier": None}),
    "r.pace": Question("score", "How fast?", ["stuck", "some", "clear"]),
}
ANSWERS = {"r.done": 0.83, "r.tier": "cheap", "r.pace": 1}
BACKEND_NAMES = pytest.mark.parametrize("backend", BACKENDS)


def gate(server, backend="systemone", judge=None, **more):
    environment = dict.fromkeys(BACKENDS[backend].key_names, KEY)
    return Gate(settings(server.settings(backend, **more)), environment, Store(), judge)


@BACKEND_NAMES
def test_every_type_of_question_is_answered(backend):
    with DecisionServer(ANSWERS) as server:
        reply = gate(server, backend).ask(STATE, QUESTIONS)
    assert {id: answer.label for id, answer in reply.answers.items()} == {
        "r.done": "yes",
        "r.tier": "cheap",
        "r.pace": "1",
    }
    assert (reply.answers["r.done"].probability, reply.answers["r.done"].judge, reply.failure) == (0.83, MODEL, "")
    assert reply.cost_usd == pytest.approx(BACKENDS[backend].usd_per_million_tokens / 1000)
    assert server.requests[0]["model"] == BACKENDS[backend].model
    assert server.headers[0].get("authorization") == (None if backend == "systemone" else f"Bearer {KEY}")
    assert server.headers[0]["user-agent"].startswith("touchjudge/")


@BACKEND_NAMES
def test_a_preview_holds_the_very_bodies_that_are_sent(backend):
    with DecisionServer(ANSWERS) as server:
        preview = Preview(settings(server.settings(backend)))
        gate(server, backend, preview).ask(STATE, QUESTIONS)
        assert (server.requests, spending.today(Store())) == ([], [])
        gate(server, backend).ask(STATE, QUESTIONS)
    assert preview.requests == server.requests
    assert preview.input_tokens == pytest.approx(len(server.raw[0]) / 4, abs=1)


def test_the_official_sdk_sends_the_same_request_and_reads_the_same_answers():
    import typesafe_sdk as sdk

    theirs = {
        "r.done": sdk.Noul(instructions="Is it done?", criteria={"true": "It is.", "false": "It is not."}),
        "r.tier": sdk.Choice(instructions="Which tier?", criteria={"cheap": "Small.", "frontier": None}),
        "r.pace": sdk.Score(instructions="How fast?", criteria=["stuck", "some", "clear"]),
    }
    with DecisionServer(ANSWERS, key=KEY) as server:
        ours = gate(server, "typesafe").ask(STATE, QUESTIONS).answers
        with sdk.TypeSafeClient(api_key=KEY, base_url=server.base) as client:
            official = client.system_one(STATE, theirs, model="jev-latest").answers
    assert server.requests[0] == server.requests[1]
    assert (ours["r.done"].value, ours["r.tier"].label) == (official["r.done"].noul, official["r.tier"].choice)
    assert ours["r.pace"].value == pytest.approx(official["r.pace"].score)


def test_openai_gets_a_nouls_criteria_in_the_text():
    with DecisionServer(ANSWERS) as server:
        gate(server, "openai").ask(STATE, QUESTIONS)
    assert server.requests[0]["questions"][0]["instructions"] == "Is it done?\nTrue if: It is.\nFalse if: It is not."
    assert json.loads(server.requests[0]["input"]) == STATE


def test_questions_are_split_at_the_cap_and_one_failed_request_voids_no_other():
    questions = {f"r.q{number}": Question("noul", "Is it?") for number in range(45)}
    with DecisionServer(max_questions=20, refuse=lambda body: 400 if "r.q44" in body["questions"] else None) as server:
        reply = gate(server, "commandcode").ask(STATE, questions)
    assert sorted(map(len, server.asked)) == [5, 20, 20]
    assert (len(reply.answers), "HTTP 400" in reply.failure) == (40, True)


@BACKEND_NAMES
@pytest.mark.parametrize(("status", "attempts"), [(400, 1), (401, 1), (402, 1), (422, 1), (429, 3), (529, 3)])
def test_only_passing_errors_are_retried(backend, status, attempts):
    with DecisionServer(faults=[(status, {"retry-after-ms": 1})] * 5) as server:
        reply = gate(server, backend).ask(STATE, QUESTIONS)
    assert (reply.answers, len(server.requests)) == ({}, attempts)
    assert f"HTTP {status}" in reply.failure


@BACKEND_NAMES
@pytest.mark.parametrize("wrong", [1.7, -0.1, "high", None])
def test_a_bad_or_missing_answer_is_dropped_alone(backend, wrong):
    with DecisionServer(ANSWERS | {"r.done": wrong}) as server:
        reply = gate(server, backend).ask(STATE, QUESTIONS)
    assert (sorted(reply.answers), reply.failure[:7]) == (["r.pace", "r.tier"], "r.done:")


@BACKEND_NAMES
def test_a_cut_body_is_asked_for_again_and_the_retry_is_not_logged(backend, caplog):
    with DecisionServer(ANSWERS, faults=["cut"]) as server, caplog.at_level(logging.DEBUG):
        assert len(gate(server, backend).ask(STATE, QUESTIONS).answers) == 3
    assert [record for record in caplog.records if record.name == "stamina" or KEY in str(vars(record))] == []


@pytest.mark.parametrize(("backend", "fault"), [("typesafe", "hang"), ("openai", "hang"), ("systemone", "drip")])
def test_a_slow_server_is_given_up_at_the_deadline(backend, fault):
    with DecisionServer(faults=[fault]) as server:
        reply = gate(server, backend, timeout_ms=500).ask(STATE, QUESTIONS)
    assert (reply.answers, reply.failure, len(server.requests)) == ({}, "no answer came within 0.5 s", 1)


def test_retry_after_is_waited_out():
    with DecisionServer(faults=[(429, {"retry-after": "0.5"})]) as server:
        assert gate(server).ask(STATE, QUESTIONS).latency_ms >= 500


@pytest.mark.parametrize("dated", [False, True])
def test_a_wait_beyond_the_deadline_pauses_the_endpoint(dated):
    with DecisionServer(faults=[(429, {"retry-after": formatdate(time.time() + 120) if dated else 120})]) as server:
        failures = [gate(server).ask(STATE, QUESTIONS).failure for _ in range(2)]
    assert (len(server.requests), failures[1][:12]) == (1, "paused until")


def test_a_redirect_is_not_followed():
    with DecisionServer() as other, DecisionServer(faults=[(307, {"Location": other.url})]) as server:
        assert "redirect" in gate(server, "typesafe").ask(STATE, QUESTIONS).failure
    assert other.requests == []


def test_openrouter_may_state_the_charge_and_leave_probabilities_out():
    answers = {
        "r.tier": {"type": "choice", "choice": "cheap", "confidence": 0.6},
        "r.pace": {"type": "score", "score": 1.25},
    }
    body = {"answers": answers | {"not.asked": {"type": "noul", "noul": 1}}, "usage": {"cost": 0.25}}
    with DecisionServer(faults=[json.dumps(body).encode()]) as server:
        reply = gate(server, "openrouter").ask(STATE, QUESTIONS)
    assert (sorted(reply.answers), reply.cost_usd, reply.answers["r.pace"].value) == (["r.pace", "r.tier"], 0.25, 1.25)
    assert reply.answers["r.tier"].confidence == pytest.approx(0.6)


_WORDS = st.sampled_from(
    [*QUESTIONS, *"type noul choice score probabilities name predicate cheap frontier 0 1 2".split()]
)
_JSON = st.recursive(
    st.none() | st.floats(-1, 2) | _WORDS, lambda inner: st.lists(inner) | st.dictionaries(_WORDS, inner), max_leaves=12
)


@given(st.dictionaries(st.sampled_from(list(QUESTIONS)), st.dictionaries(_WORDS, _JSON)) | _JSON)
def test_any_reply_gives_fitting_answers_or_a_judge_error(answers):
    try:
        reply = wire.read_reply(BACKENDS["openai"], QUESTIONS, b"", json.dumps({"answers": answers}).encode())
    except JudgeError as error:
        assert "not a decision" in str(error)
    else:
        assert all(QUESTIONS[id].admits(answer) for id, answer in reply.answers.items())


@pytest.mark.parametrize(("faults", "requests"), [([402], 1), ([401], 1), ([b"<html>"] * 9, 3)])
def test_a_dead_or_unpaid_endpoint_is_left_alone_and_doctor_says_so(faults, requests):
    with DecisionServer(faults=faults) as server:
        for _ in range(5):
            gate(server).ask(STATE, QUESTIONS)
    lines, problem = health.describe(Store(), settings(server.settings()))
    assert (len(server.requests), problem) == (requests, True)
    assert any("paused until" in line for line in lines)


def test_spending_stops_at_the_daily_cap():
    with DecisionServer(cost=0.4) as server:
        replies = [gate(server).ask(STATE, QUESTIONS) for _ in range(4)]
    assert (len(server.requests), replies[-1].failure) == (3, "the daily cap of $1 is spent")
    assert health.describe(Store(), settings(server.settings())).problem
    (spent,) = spending.today(Store())
    assert (spent.model, spent.requests, spent.input_tokens, spent.output_tokens) == (MODEL, 3, 3000, 15)


def test_an_audit_with_no_store_is_capped_too():
    with DecisionServer(cost=2) as server:
        for _ in range(2):
            Gate(settings(server.settings()), {}, None).ask(STATE, QUESTIONS)
    assert len(server.requests) == 1


@pytest.mark.parametrize(("key", "said"), [("", "no key is set in TYPESAFE_API_KEY"), ("a\nb", "header cannot carry")])
def test_nothing_is_sent_without_a_usable_key(key, said):
    with DecisionServer() as server:
        chosen, environment = settings(server.settings("typesafe")), {"TYPESAFE_API_KEY": key}
        assert said in Gate(chosen, environment, Store()).ask(STATE, QUESTIONS).failure
    assert (server.requests, health.describe(Store(), chosen, environment).problem) == ([], True)


def test_doctor_names_a_misspelt_question():
    with DecisionServer() as server:
        lines, problem = health.describe(Store(), settings(server.settings(always=["relevant", "edit", "next-tier"])))
    assert (problem, [line.split()[2] for line in lines if "judge.always" in line]) == (True, ["'next-tier',"])


def test_a_server_by_url_never_gets_a_providers_key():
    with DecisionServer() as server:
        Gate(settings(server.settings()), {"TYPESAFE_API_KEY": KEY}, Store()).ask(STATE, QUESTIONS)
    assert "authorization" not in server.headers[0]


@pytest.mark.parametrize("line", ["CMD_API_KEY=filed", '\ufeff# mine\r\n\r\nexport  CMD_API_KEY = "filed" # new\r\n'])
def test_the_commandcode_key_comes_from_pi_then_the_environment_then_beyins_file(home, line):
    (home / ".config/beyin").mkdir(parents=True)
    (home / ".config/beyin/jev-commandcode.env").write_text(line, encoding="utf-8")
    names = [FROM_PI, "BEYIN_JEV_API_KEY", "CMD_API_KEY", "COMMAND_CODE_API_KEY"]
    found = [find_key(JudgeSettings("commandcode"), {name: name for name in names[at:]}).value for at in range(5)]
    assert found == [*names, "filed"]
    assert find_key(JudgeSettings("typesafe"), {}) is None


def test_judge_test_shows_the_answer_and_ends_a_pause(cli, configure):
    with DecisionServer({"tool-result.failed": 0.97}, faults=[402], cost=0.0005) as server:
        configure(server.config())
        refused, dry, answered = cli("judge", "test"), cli("judge", "test", "--dry-run"), cli("judge", "test")
    assert (refused.returncode, "out of credit" in refused.stderr) == (1, True)
    assert [json.loads(dry.stdout)] * 2 == server.requests
    assert all(text in answered.stdout for text in (MODEL, "P(yes) = 0.97", " ms", "$0.000500"))
    assert not health.describe(Store(), settings(server.settings())).problem


def test_a_key_that_the_server_echoes_is_neither_shown_nor_stored(cli, configure, monkeypatch):
    monkeypatch.setenv("MY_KEY", "shortkey")
    with DecisionServer(key="another") as server:
        configure(server.config(api_key_env="MY_KEY"))
        done = cli("judge", "test", "--json")
    assert "the key was refused" in json.loads(done.stdout)["failure"]
    assert "shortkey" not in done.stdout + done.stderr + "".join(Store().db.iterdump())
