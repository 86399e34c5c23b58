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
        (
            "**NEVER** put `style` props on components; do not add `tabindex` attributes to components.",
            'edit a.vue <b tabindex="1">',
            "edit a.md tabindex",
        ),
        ("Run `make check` before every commit", "edit a.py -> git commit", "edit a.py -> git init x && git commit"),
        ("Never use `uv run`", "uv run pytest", "uv pip list"),
        ("Never run `dev` or `build` commands", "pnpm build", "pnpm test"),
        ("Do not add `NOTES.md` files", "create NOTES.md", "create README.md"),
        ("Never edit generated files", "edit api/user.pb.go", "edit api/user.go"),
        ("`schema.json` is built by `make schema`, so don't hand-edit", "edit schema.json", "make schema"),
        ("`npm run dev`: the server (it is already up, don't start)", "npm run dev", "npm run lint"),
        ("TypeScript: no `any`", "edit a.ts let a: any = 1;", "edit a.ts let many = 1;"),
        ("Never add `#[allow(clippy::...)]`", "edit a.rs #[allow(clippy::all)]", "edit a.rs #[test]"),
        ("Use `python` instead of `python3` in commands", "python3 a.py", "python a.py"),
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
