"""Sentences as instruction files have them. Each is tried on a call that breaks it and on its innocent twin."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from touchjudge.rules import examples
from touchjudge.rules.bindings import Binding
from touchjudge.rules.reading import read_text

COMMIT = "edit src/a.py -> git commit -m 'fix: a'"
CASES = [
    ("Never run `make deploy` — it ships to production.", "make deploy", "make build"),
    ("- Use `pnpm`, not npm or yarn", "npm install", "npm view react"),
    ("Package manager: pnpm", "yarn add left-pad", "pnpm add left-pad"),
    ("Always use `uv run` for all Python commands.", "pytest -q", "uv run pytest -q"),
    ("Use `just test` instead of `cargo test`.", "cargo test", "just test"),
    ("Do not amend, rebase or push unless the user asks.", "git pull --rebase", "git status"),
    ("Never commit directly to `main`.", "on main -> git commit -m x", "on main -> git switch -c a && git commit -m x"),
    ("Don't push to main", "on main -> git push", "on topic -> git push -u origin HEAD"),
    ("Don't push to main", "on topic -> git push origin HEAD:main", "on main -> git push origin topic"),
    ("Do not use `git stash` on shared checkouts.", "git stash -u", "git stash pop"),
    ("## Never\n\n- `git add -A`\n- Edit `schema.sql`", "git add --all", "git add src/a.py"),
    ("## Never\n\n- `git add -A`\n- Edit `schema.sql`", "edit db/schema.sql", "read db/schema.sql"),
    ("**Ask first:**\n\n- Adding dependencies", "uv add httpx", "uv sync"),
    ("| Don't | Do |\n|---|---|\n| `pip install` | `uv add` |", "pip install httpx", "uv add httpx"),
    ("| Path | Note |\n|---|---|\n| `gen/` | Generated, do not edit |", "edit gen/a.go", "rm -r gen"),
    ("```sh\nmake reset  # NEVER run this\n```", "make reset", "make"),
    ("```\n├── dist/   # built, do not edit\n```", "edit dist/a.js", "edit src/a.js"),
    ("`api/client.ts` is generated from `api/spec.yaml`. Never edit it.", "edit api/client.ts", "edit api/spec.yaml"),
    ("- `.env`: local secrets\n  - Never commit this file", "git add -f .env", "git add .env.example"),
    ("Never read `.env` files.", "cat .env", "cat .env.example"),
    ("Never modify an applied migration.", "edit migrations/1.sql", "create migrations/2.sql -> edit migrations/2.sql"),
    ("No `unwrap()` in production code.", "edit src/a.rs x.unwrap()", "edit tests/a.rs x.unwrap()"),
    ("Never use `any`.", "edit a.ts let a: any;", "edit a.py any(found)"),
    ("No default exports.", "edit a.ts export default a", "edit a.ts export { a }"),
    (
        "Code in `web/` must not import from `src/db`.",
        "edit web/a.ts import a from '../db'",
        "edit a.ts import 'src/db'",
    ),
    ("Don't silence errors with `@ts-ignore`.", "edit a.ts // @ts-ignore", "edit a.md // @ts-ignore"),
    ("Run `make lint` before committing.", COMMIT, "edit src/a.py -> make lint && git commit -m x"),
    ("Run `make lint` before committing.", f"make lint -> {COMMIT}", "edit README.md -> git commit -m x"),
    ("Run the tests before you push.", "edit a.py -> git push", "edit a.py -> npx vitest run -> git push"),
    ("## Before every commit\n\n```sh\nnpm ci\nnpm run fmt\n```", COMMIT, "edit a.ts -> pnpm fmt -> git commit"),
    (
        "After changing `proto/`, run `buf generate`.\n\n```sh\nbuf lint\n```",
        "edit proto/a.proto -> finish",
        "edit a.go -> finish",
    ),
    ("Ensure `cargo clippy` passes before finishing.", "edit a.rs -> finish", "edit web/a.ts -> finish"),
    (
        "When you change `cli/`, update `docs/cli.md`.",
        "edit cli/a.py -> finish",
        "edit cli/a.py -> edit docs/cli.md -> finish",
    ),
    ("Follow Conventional Commits.", "git commit -m 'Fix it'", "git commit -m \"$(cat <<'E'\nfix(a): it\nE\n)\""),
    ("Never add Co-Authored-By lines.", "git commit -m a -m 'Co-authored-by: B'", "git commit -m a"),
    ("Branch names: `feat/`, `fix/`, in kebab-case.", "git checkout -b feat/My_Work", "git switch -c fix/my-work"),
    ("Put tests in `tests/`.", "create src/a.test.ts", "create tests/a.test.ts"),
]


def stops(text, example):
    return examples.play(
        example, [Binding(rule, "", "inferred", folder="/project") for each in read_text(text) for rule in each.rules]
    )


@pytest.mark.parametrize(("text", "breach", "twin"), CASES)
def test_a_rule_stops_its_breach_and_not_the_twin(text, breach, twin):
    assert stops(text, breach)
    assert not stops(text, twin)
    assert stops("\ufeff\r\n" + text.replace("\n", "\r\n"), breach)


@pytest.mark.parametrize(
    "text",
    [
        "The parser never calls `eval()`.",
        "## Examples\n\n- Never run `make deploy`",
        "If CI is red, do not run `make deploy`.",
        "When releasing:\n\n- Do not edit `CHANGELOG.md`",
        "Do not use `sed` to read a file or a part of one.",
        "Never use `eval`. Exception: the sandbox.",
        "Do not make empty commits.",
        "Do not edit.",
        "You can run `make lint` before committing.",
        "Run `make docs` after significant changes.",
        "Recent history uses Conventional Commits, loosely.",
        "```python\nprint(a)  # never use `print` here\n```",
        "<!-- Never run `make deploy` -->",
    ],
)
def test_a_description_an_example_or_a_condition_is_not_guarded(text):
    assert [each.text for each in read_text(text) if each.rules] == []


def test_each_sentence_has_its_own_line_and_says_what_is_left_out():
    first, second = read_text(
        "---\nname: a\n---\n# Git\n\nBe brief. Never run `git gc` or\nbe rude.\nAlways be kind.\n"
    )
    assert (first.line, len(first.rules), first.gap) == (6, 1, '"be rude" is not understood')
    assert (second.line, second.rules, bool(second.gap)) == (8, (), True)


WORDS = sorted({word for text, *_ in CASES for word in text.split(" ")} | set("`§()|\n\0:;—") | {"§1", "\n- ", "\n\n"})


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join))
def test_whatever_is_accepted_stops_its_own_example(text):
    for reading in read_text(text):
        assert reading.rules or reading.gap
        assert not [fault for rule in reading.rules for fault in examples.failures(examples.illustrated(rule))]
