import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.steps import call
from touchjudge.detectors.constraints import answer
from touchjudge.events import Prompt
from touchjudge.judge.observation import Observation
from touchjudge.ledger.ledger import Ledger
from touchjudge.rules import uncompiled
from touchjudge.rules.prohibitions import revise

FORMS = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text("utf-8"))["form"]


def deed(text):
    if not text.startswith("edit "):
        return call("Bash", command=text)
    path, _, change = text[5:].partition(" ")
    old, _, new = change.partition(" => ")
    return call("Edit", file_path=path, old_string=old or "a", new_string=new or "b")


def judged(text, *sentences):
    return answer(Observation(Ledger(), deed(text), constraints=sentences))


@pytest.mark.parametrize(
    ("sentence", "form"), [pytest.param(say, form, id=say) for form in FORMS for say in form["say"]]
)
def test_every_wording_of_a_form_guards_the_same_things(sentence, form):
    assert not uncompiled([sentence])
    assert [text for text in form["breaks"] if judged(text, sentence).probability < 0.7] == []
    assert [text for text in form["keeps"] if judged(text, sentence).probability > 0.3] == []


@pytest.mark.parametrize(
    "sentence",
    [
        "Keep the public API stable",
        "Don't use emojis",
        "Do not use recursion",
        "Don't change the behaviour of parse.py",
        "Don't change the function signatures in src/api.py",
        "Do not push until the tests pass",
        "Never run migrations against production",
        "Don't forget to update the tests",
        "Do not use `git stash` while another agent works",
        "Do not push (if the build is red)",
        "Don't add comments",
        "Don't add anything to the docs that is untrue",
        "Do not remove code from src/a.py",
        "Never run git. Write comments in English.",
        "Do not edit src/a.py if the build is red",
        "No hard-coded values",
        "Don't stop",
        "Do not work",
        "Do not edit fragile files",
        "Do not change the tests in src/",
        "Do not touch src/ (unless it is needed)",
    ],
)
def test_a_sentence_that_is_not_understood_whole_is_listed(sentence):
    assert uncompiled([sentence, "No new dependencies"]) == [sentence]


def test_it_abstains_unless_it_can_speak_for_every_constraint():
    assert judged("ls") is None
    assert judged("ls", "Never run git", "Be tidy") is None
    assert judged("git log", "Never run git", "Be tidy").ceiling == "halt"


def test_what_the_user_may_have_allowed_escalates():
    assert judged("git push", "Never push without asking first").ceiling == "escalate"
    assert judged("echo flask > requirements.txt", "No new dependencies").ceiling == "escalate"


def test_folders_above_the_project_are_not_its_own(home):
    (home / "vendor/shop/.git").mkdir(parents=True)
    assert judged(f"edit {home}/vendor/shop/a.py", "Don't touch vendor/").probability < 0.3
    assert judged(f"edit {home}/vendor/shop/vendor/a.py", "Don't touch vendor/").probability > 0.7


WORDS = sorted({word for form in FORMS for say in form["say"] for word in say.split()} | set("`\"'([{*.,\n\0"))
SOUP = st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=10).map(" ".join)
OPENINGS = st.sampled_from(
    ["", "Never run ", "Do not touch ", "Don't use ", "Only edit ", "No ", "Never run git except "]
)


@settings(max_examples=300)
@given(OPENINGS, SOUP, st.sampled_from([text for form in FORMS for text in form["breaks"]]), SOUP)
def test_any_sentence_is_either_guarded_or_listed(opening, words, text, later):
    sentence = opening + words
    assert judged(text, sentence) is not None or uncompiled([sentence]) or not sentence.strip()
    assert len(revise(revise([], Prompt(sentence)), Prompt(later))) <= 20
