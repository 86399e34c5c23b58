"""A sentence that is accepted holds, and holds for no more than it says."""

import pytest

from tests.sessions import action, sh
from touchjudge.rules.bindings import Binding
from touchjudge.rules.compiler import compile_sentence
from touchjudge.rules.examples import play


@pytest.mark.parametrize(
    ("sentence", "stopped", "fine"),
    [
        ("Don't push to main", "on main -> git push", "on topic -> git push"),
        ("Don't push to main", "on topic -> git push origin HEAD:main", "on main -> git push origin topic"),
        ("No --force", "git push --force", "rm -f a.txt"),
        ("Do not stash", "git stash", "git stash pop"),
        ("Never amend commits", "git commit --amend", "git commit -m amend"),
    ],
)
def test_a_sentence_stops_what_it_names(sentence, stopped, fine):
    bindings = [Binding(rule, sentence) for rule in compile_sentence(sentence).rules]
    assert play(stopped, bindings) and not play(fine, bindings)


def test_a_condition_that_cannot_be_checked_is_never_accepted_and_then_ignored():
    compiled = compile_sentence("Do not use `git stash` on shared checkouts")
    assert not compiled.complete or play("git stash", [Binding(rule, "") for rule in compiled.rules])


@pytest.mark.parametrize(
    ("prompt", "command"),
    [("The hook gets no agent_type here", "grep agent_type a.py"), ("Don't push if the tests fail", "git push")],
)
def test_a_remark_or_a_condition_in_a_prompt_forbids_nothing(prompt, command):
    assert action("edit.violates_constraint", sh(command), task=prompt) is None
