import pytest

from touchjudge.pages.homes import is_home, shortener
from touchjudge.pages.models import model_names


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("Edited /Users/sam/shop/a.py and /home/kim.", "Edited ~/shop/a.py and ~."),
        ("cc -I/home/kim/include 'file:///Users/sam/a' /root/.ssh", "cc -I~/include 'file://~/a' ~/.ssh"),
        (r"C:\Users\Jo Ann\shop and /mnt/c/Users/jo/shop", r"~\shop and ~/shop"),
        ("/Users/jo.ann/.claude/projects/-Users-jo-ann-shop/1.jsonl", "~/.claude/projects/~-shop/1.jsonl"),
        ("sessions/--home-kim-shop--/1.jsonl", "sessions/~-shop--/1.jsonl"),
        ("cat a [...] ers/jo.ann/shop/a.py", "cat a [...] ~/shop/a.py"),
        ("src/home/page.tsx https://example.com/home/about /rooted ./home/a", None),
    ],
)
def test_home_folders_are_shortened(text, short):
    assert shortener(["/Users/jo.ann/shop"])({"quotes": (text, 1)}) == {"quotes": [short or text, 1]}


def test_a_home_in_an_unusual_place_is_known(home):
    assert shortener([])(f"{home}/a {home}2/a") == f"~/a {home}2/a"
    assert [is_home(each) for each in (str(home), "/Users/sam/", "/Users/sam/shop", "")] == [True, True, False, False]


@pytest.mark.parametrize(
    "other",
    [
        "claude-sonnet-4-5-20250929",
        "anthropic/claude-sonnet-4.5",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "claude-sonnet-4-5@20250929",
        "claude-sonnet-4-5[1m]",
        "Claude-4.5-Sonnet",
    ],
)
def test_spellings_of_a_model_are_merged(other):
    assert set(model_names([other, "claude-sonnet-4-5", "claude-sonnet-4-5"]).values()) == {"claude-sonnet-4-5"}


def test_different_models_stay_apart():
    names = ["gpt-5.4", "gpt-4.5", "gpt-5.4-mini", "gpt-5", "claude-3-5-sonnet-20240620", "claude-3-5-sonnet-20241022"]
    expected = {name: name for name in names} | {"": "unknown", "<synthetic>": "unknown"}
    assert model_names(list(expected)) == expected
