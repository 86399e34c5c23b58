"""`touchjudge judge test`: one call to the configured judge."""

import os
import time
from pathlib import Path
from typing import Annotated

import typer
from msgspec import structs

from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.config.load import load
from touchjudge.detectors import EmbeddedJudge
from touchjudge.judge.hosted.gate import Gate
from touchjudge.judge.hosted.preview import Preview
from touchjudge.judge.protocol import Judge, Judgement
from touchjudge.judge.rubrics import load_rubrics

app = new_app()

_RUBRIC, _QUESTION = "tool-result", "failed"
_ID = f"{_RUBRIC}.{_QUESTION}"
_SAMPLE = "FAILED tests/test_dates.py::test_leap_year\n1 failed, 11 passed in 0.42s"


@app.callback()
def judge() -> None:
    """Try the configured judge."""


@app.command("test")
def try_out(
    text: Annotated[str, typer.Argument(help="The output of a test run, to be judged.", show_default=False)] = _SAMPLE,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the request and send nothing.")] = False,
    json: JsonFlag = False,
) -> None:
    """Ask one question, and show the answer, latency and cost. Exits 1 if no answer comes."""
    settings = load(Path.cwd(), os.environ)
    for problem in settings.problems:
        warn(problem)
    local = settings.judge.backend == "embedded"
    if local and dry_run:
        warn("The embedded judge answers, so nothing would be sent.")
        return
    preview = Preview(settings) if dry_run else None
    asked: Judge = EmbeddedJudge() if local else Gate(settings, os.environ, None, preview, despite_pause=True)
    reply = _ask(asked, text)
    if preview:
        for body in preview.requests:
            print_json(body)
        return
    _show(reply, settings.judge.backend, json)
    if _ID not in reply.answers:
        warn(f"The {settings.judge.backend} judge gave no answer: {reply.failure or 'it abstained'}")
        raise typer.Exit(1)


def _ask(asked: Judge, output: str) -> Judgement:
    state = {"task": "Run the tests", "tool": {"name": "Bash", "input": {"command": "pytest"}, "output": output}}
    # A folder with no rubrics of the user's, who may have taken this question out.
    question = load_rubrics(Path(os.devnull)).by_name[_RUBRIC].questions[_QUESTION]
    began = time.perf_counter()
    reply = asked.ask(state, {_ID: question})
    return structs.replace(reply, latency_ms=reply.latency_ms or round((time.perf_counter() - began) * 1000, 1))


def _show(reply: Judgement, backend: str, json: bool) -> None:
    answer = reply.answers.get(_ID)
    if json:
        figures = {name: value for name, value in structs.asdict(reply).items() if name != "answers"}
        print_json({"backend": backend, "question": _ID, "probability": answer and answer.probability, **figures})
    elif answer:
        say(f"Judge:   {backend} ({reply.model})")
        say(f"Asked:   {_ID}, about the output of a test run")
        say(f"Answer:  {answer.label}, P(yes) = {answer.probability:.2f}")
        say(f"Latency: {reply.latency_ms:.0f} ms")
        say(f"Cost:    ${reply.cost_usd:.6f} for {reply.input_tokens:,} tokens in and {reply.output_tokens:,} out")
