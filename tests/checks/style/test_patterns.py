import pytest

from touchjudge import lint
from touchjudge.checks.style.patterns import patterns

EVEN = "The little boat went down the river in the morning. " * 4
VARIED = "It sank. " + EVEN + "Nobody " + "on the bank or in the town or on the hill " * 4 + "saw it go. "

# For each pattern, a text that has the tell and a near one that does not.
CASES = {
    "em-dash": ("It works — mostly.", "It ran in 1990—1995."),
    "dash-stand-in": ("It works -- mostly.", "Pass --force for pages 3 – 5."),
    "semicolon": ("It works; it is slow.", "That was a wink ;) and no more."),
    "invisible-character": ("A hid\u200bden space.", "A plain space."),
    "lookalike-character": ("A well\u2011known fact.", "Il y a 10\u202f000 cas."),
    "citation-markup": ("It rose citeturn0search3 last year.", "In turn 3 search the room."),
    "chat-leftover": ("Certainly! The file is ready.", "The file is certainly ready."),
    "unfilled-placeholder": ("Signed, [Your Name]", "See [Your Account](account.md)."),
    "arrow": ("A miss → a fetch.", "→ Next page"),
    "typed-arrow": ("A miss -> a fetch.", "Read node->next first."),
    "plus-sign": ("Add tests + docs.", "Press Ctrl + Tab to see a + b."),
    "math-shorthand": ("It takes ~5 minutes.", "It is in ~/bin now."),
    "x-not-y": ("It is a cache, not a store.", "It is quick, not only small."),
    "not-just": ("It is not just quick but small.", "It is not just."),
    "agent-jargon": ("That line is load-bearing.", "The bearing takes the load."),
    "working-jargon": ("It fails silently.", "Open the gateway."),
    "bold-label": ("- **Speed:** it is quick.", "- **Speed** matters.\n\n**Note:** it is slow."),
    "title-case-heading": ("# How the Cache Works", "# How the cache works in Python"),
    "staged-heading": ("## Phase 2: rollout", "## Phases of the moon"),
    "table": ("| a | b |\n|---|---|\n| 1 | 2 |", "Pipe a | b to c."),
    "section-rule": ("One.\n\n---\n\n## Two", "One.\n\n---\n\nTwo."),
    "status-emoji": ("✅ Done", "Done 🐈"),
    "shouted-word": ("Do NOT run it.", "A client MUST NOT retry."),
    "slash-list": ("Keep the start/stop order.", "Use one and/or the other in lib/main.py now."),
    "clipped-aside": ("It reads the cache (no network).", "It reads the cache (nothing else is needed)."),
    "negative-fragment": ("It is done. No migration needed.", "No one needed it."),
    "plain-label": ("- Main risk: the cache.", "- The main risk is the cache."),
    "coined-compound": ("A repo-aware check.", "A high-level check."),
    "list-of-three": ("It is quick, small, and safe.", "It is quick, and safe."),
    "promotional-word": ("A seamless upgrade.", "A seam came apart."),
    "ornate-word": ("We delve into it.", "We look into it."),
    "filler": ("It’s worth noting that it fails.", "It is worth nothing."),
    "closing-offer": ("Want me to push it?", "They want memory to grow."),
    "curly-quote": ("He said “no”.", "他说“不”。"),
    "wall-paragraph": ("word " * 100, "word " * 99),
    "monotone-cadence": (f"{EVEN}\n\n{EVEN}", f"{EVEN}\n\n{VARIED}"),
    "staccato": ("It ran. It broke. We fixed it. It ran again.", "It ran. It broke. We fixed it."),
}
COMPANY = "It works — mostly. A miss → a fetch.\n\n"


def found(text, path="notes.md"):
    return {finding.check.removeprefix("style."): finding.action for finding in lint(text, path).findings}


def test_every_pattern_has_a_case():
    assert CASES.keys() == patterns().keys()


@pytest.mark.parametrize("id", CASES)
def test_a_pattern_finds_its_tell_and_spares_a_near_miss(id):
    tell, near_miss = CASES[id]
    assert id in found(tell)
    assert id not in found(near_miss)


def test_every_phrase_can_be_found():
    for id, pattern in patterns().items():
        for phrase in pattern.phrases:
            assert id in found(f"So {phrase.upper()} here."), phrase


def test_a_habit_that_people_share_warns_only_beside_rarer_ones():
    label = CASES["bold-label"][0]
    assert found(f"{label}\n" * 20) == {"bold-label": "note"}
    assert found(COMPANY + label)["bold-label"] == "warn"
    assert found(COMPANY + label + "\n\nPlain words go here.\n" * 300)["bold-label"] == "note"


def test_a_semicolon_in_a_finished_file_is_a_note():
    assert found(COMPANY + CASES["semicolon"][0])["semicolon"] == "note"


@pytest.mark.parametrize("path", ["README.md", "docs/a.md", "CHANGELOG.md"])
@pytest.mark.parametrize("id", ["staccato", "monotone-cadence"])
def test_rhythm_is_off_where_even_sentences_belong(id, path):
    assert id in found(CASES[id][0], "blog/a.md")
    assert id not in found(CASES[id][0], path)


@pytest.mark.parametrize("text", [EVEN * 2 + "\n", f"{EVEN}\n\n{EVEN}\n\n- one\n- two\n"])
def test_cadence_needs_a_blank_line_and_few_lists(text):
    assert "monotone-cadence" not in found(text)


def test_short_list_items_are_not_staccato():
    assert found("- It ran.\n\n- It broke.\n\n- We fixed it.\n\n- It ran again.") == {}
