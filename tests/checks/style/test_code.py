import pytest

from touchjudge import lint
from touchjudge.checks.style.code import rules

# The rule, the language, code that breaks it and near code that does not.
CASES = [
    (
        "vague-return",
        "ts",
        "function f(a: string): unknown { return a }",
        "function f(a: unknown): unknown { return a }",
    ),
    ("vague-return", "tsx", "const f = async (): Promise<any> => <b />", "const f: any = (): string => ''"),
    ("vague-return", "py", "def f(a: str) -> typing.Any: return a", "def f(a: Any) -> Any: return a"),
    ("vague-return", "py", "async def f() -> Any: return 1", "def __getattr__(name: str) -> Any: return 1"),
    ("double-cast", "ts", "const a = b as unknown as C", "const a = [1] as const as C"),
    ("double-cast", "ts", "const a = (b as any) as C", "const a = (b as B).c as C"),
    ("double-cast", "py", "a = cast(A, cast(object, b))", "a = cast(A, forecast(b))"),
    ("swallowed-exception", "js", "try { f() } catch (e) {}", "try { f() } catch { /* It may be gone. */ }"),
    ("swallowed-exception", "ts", "f().catch(() => {})", "f().catch((e) => { log(e) })"),
    ("swallowed-exception", "py", "try: f()\nexcept Exception: pass", "try: f()\nexcept KeyError: pass"),
    ("swallowed-exception", "py", "try: f()\nexcept:\n    pass", "try: f()\nexcept:\n    pass  # It may be gone."),
    (
        "placeholder-body",
        "py",
        "def f():\n    # TODO: write it\n    pass",
        "def f():\n    # TODO: cache\n    return g()",
    ),
    ("placeholder-body", "py", "def f():\n    return []  # TODO", "def f():\n    raise NotImplementedError"),
    ("placeholder-body", "js", "function f() { throw new Error('Not implemented') }", "function f() {}"),
    (
        "placeholder-body",
        "ts",
        "const f = () => {\n  // TODO\n  return null\n}",
        "const f = () => {\n  // TODO\n  g()\n}",
    ),
    ("empty-spread", "js", "a = { ...(b ? { b } : {}) }", "a = { ...(b ? c : d) }"),
    ("blind-except", "py", "try: f()\nexcept Exception: a = 1", "try: f()\nexcept Exception:\n    g()\n    raise"),
    ("inner-import", "py", "def f():\n    import os", "if a:\n    import os"),
    ("narrating-comment", "py", "a = 5  # Changed from 3 to 5", "a = 5  # Changed files come first."),
    ("narrating-comment", "ts", "// NEW: retries\nf()", "// New users have no history.\nf()"),
    ("restating-comment", "py", "# Increment the counter\ncounter += 1", "# Increment first, for zero\ncounter += 1"),
    ("restating-comment", "js", "// Get the user name\ngetUserName()", "// Get the cached name\ngetUserName()"),
    ("elided-code", "js", "// ... existing code ...\nf()", "// The rest of the list is sorted later.\nf()"),
]


def found(code, suffix):
    report = lint(code + "\n", f"a.{suffix}")
    assert report.unchecked == ()
    return [finding.check.removeprefix("style.") for finding in report.findings]


def test_every_rule_has_a_case():
    assert {case[0] for case in CASES} == rules().keys()


@pytest.mark.parametrize(("id", "suffix", "bad", "good"), CASES)
def test_a_rule_finds_its_tell_and_spares_near_code(id, suffix, bad, good):
    assert found(bad, suffix) == [id]
    assert found(good, suffix) == []


def test_code_in_a_string_is_spared():
    assert found('a = "try { f() } catch {} // NEW: b as any as C"', "ts") == []


def test_a_comment_silences_a_rule():
    assert found("// touchjudge: ignore-next double-cast\nconst a = b as unknown as C", "ts") == []


def test_the_column_counts_characters():
    [finding] = lint("const é = b as unknown as C", "a.ts").findings
    assert (finding.line, finding.column) == (1, 11)


@pytest.mark.parametrize(("path", "code"), [("a.py", "a = 1\ndef (:\n"), ("a.ts", "a = 1\nfunction f( { ]\n")])
def test_code_that_does_not_parse_is_not_called_clean(path, code):
    assert lint(code, path).unchecked == ("the code does not parse from line 2",)


def test_minified_code_is_refused_and_not_called_clean():
    assert "line longer than the limit" in lint("try{}catch{};" * 1000, "a.js").unchecked[0]
