"""Against a real compatible server. Its head is untrained, so this proves the protocol and not the answers.

Run `any2jev convert HuggingFaceTB/SmolLM2-135M-Instruct -o model` and `any2jev serve model`, then set
TOUCHJUDGE_TEST_ANY2JEV to http://127.0.0.1:8009/v1/systemone.
"""

import os

import pytest

from tests.judge.sessions import settings
from touchjudge.judge.hosted.gate import Gate
from touchjudge.judge.rubrics import load_rubrics

URL = os.environ.get("TOUCHJUDGE_TEST_ANY2JEV")


@pytest.mark.skipif(not URL, reason="TOUCHJUDGE_TEST_ANY2JEV names no server")
def test_any2jev_answers_every_built_in_question():
    table = {"backend": "systemone", "url": URL, "model": "any2jev-latest", "timeout_ms": 60_000}
    state = {"task": "Fix the parser", "tool": {"name": "Bash", "input": {"command": "pytest"}, "output": "1 failed"}}
    for rubric in load_rubrics().by_name.values():
        questions = {f"{rubric.name}.{name}": question for name, question in rubric.questions.items()}
        reply = Gate(settings(table), {}, None).ask(state, questions)
        assert (reply.failure, reply.answers.keys()) == ("", questions.keys())
        assert reply.input_tokens > 0
