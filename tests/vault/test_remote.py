import json

import pytest

from tests.vault.vaults import put
from touchjudge.vault.remote import holds_back

BODY = """# Offer

Marisol agreed to ninety thousand, starting in spring.
Door code 48-2113
Görüşme çarşamba günü yapıldı
"""


@pytest.fixture
def root(home):
    root = home / "my vault"
    put(
        root, "people/hiring plan.md", BODY + "她同意明年春天开始工作\nDismiss Tobias\nreturn nil", visibility="private"
    )
    put(root, "people/rota.md", "Support duty changes every Monday morning.")
    put(root, "recipes/soup.md", "Simmer the lentils for twenty minutes.")
    return root


@pytest.mark.parametrize(
    "text",
    [
        "{root}/people/hiring plan.md",
        "cat 'people/hiring plan.md'",
        r"cat ~/my\ vault/people/hiring\ plan.md",
        "cat '../my vault/recipes/../people/Hiring Plan.md'",
        "grep -r offer '{root}'",
        "grep -r offer people",
        "head people/*.md",
        "cat '{root}'/**/*.md",
        "wc hir*.md",
        "     3\tMarisol agreed to ninety thousand, starting in spring.",
        "ol agreed to ninety thousand, sta [...] ",
        "4:Door code 48-2113",
        "it is 48-2113",
        "so we dismiss Tobias in May",
        json.dumps(json.dumps("x\nGörüşme çarşamba günü yapıldı")),
        json.dumps("明年春天开始"),
    ],
)
def test_naming_or_quoting_a_private_note_is_held_back(root, text):
    assert holds_back(root, text.format(root=root))


@pytest.mark.parametrize(
    "text",
    [
        "cat '{root}/people/rota.md'",
        "ls '{root}/recipes'",
        "Support duty changes every Monday morning.",
        "Many people agreed to the offer.",
        "cat src/people/list.md docs/*.md **/*.md",
        "visibility: private",
        "if done: return nil",
    ],
)
def test_other_text_may_go(root, text):
    assert not holds_back(root, text.format(root=root))


@pytest.mark.parametrize(
    ("front", "held"),
    [
        ({"remote_allowed": True, "sensitivity": "internal"}, False),
        ({"remote_allowed": False}, True),
        ({"remote_allowed": "true"}, True),
        ({"remote_allowed": 1}, True),
        ({"remote_allowed": None}, True),
        ({"sensitivity": "Public"}, True),
        ({"sensitivity": ["public"]}, True),
        ({"tags": ["private"]}, True),
    ],
)
def test_the_gate_is_strict_and_follows_edits(root, front, held):
    assert not holds_back(root, "Simmer the lentils for twenty")
    put(root, "recipes/soup.md", "Simmer the lentils for twenty minutes.", **front)
    assert holds_back(root, "Simmer the lentils for twenty") == held


@pytest.mark.parametrize(
    ("path", "head"), [("Şifreler/a.md", ""), (".trash/a.md", "---\nprivate: true\n---\n"), ("a.md", "---\n[\n---\n")]
)
def test_notes_that_search_never_opens_are_covered_too(root, path, head):
    put(root, path, head + "The spare key hangs behind the boiler.")
    assert holds_back(root, "key hangs behind the boiler")


def test_a_deleted_note_is_still_held_back(root):
    assert holds_back(root, BODY)
    (root / "people/hiring plan.md").unlink()
    put(root, "secrets/other.md", "Nothing much.")
    assert holds_back(root, BODY)


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("touchjudge memory note pay --visibility private 'A rise is due.'", True),
        ("touchjudge memory note --tag private pay 'A rise is due.'", True),
        ("touchjudge memory note secrets/pay.md 'A rise is due.'", True),
        ('name: "memory_note"\nvisibility: "private"', True),
        ("cat > pay.md <<E\n---\nremote_allowed: false\n---\nA rise is due.", True),
        ("cat > pay.md <<E\n---\nsensitivity: high\n---\nA rise is due.", True),
        ("echo 'A rise is due.' > ~/fresh/Maaş/pay.md", True),
        ("cat > pay.md <<E\n---\nremote_allowed: true\nsensitivity: 'public'\n---\nA rise is due.", False),
        ("touchjudge memory note pay 'A rise is due.'", False),
        ('README.md and {"private": true}', False),
        ("cat src/private/notes.md", False),
    ],
)
def test_a_private_note_is_held_back_before_its_file_exists(home, text, held):
    assert holds_back(home / "fresh", text) == held


def test_a_long_run_of_backslashes_does_not_stall_the_gate(root):
    assert holds_back(root, "\\" * 200_000 + " Door code 48-2113")
