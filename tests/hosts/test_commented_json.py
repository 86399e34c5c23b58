"""Changing JSON in place, around its comments."""

import json
import random
import re

import pytest

from touchjudge.hosts.commented_json import rewritten, without_comments

LEAVES = (1, -2.5, None, "", "http://a/*b*/", 'a"//\\', "ı, ]: }")


def value(chance, depth=3):
    kind = chance.choice(("leaf", "list", "object", "object")) if depth else "leaf"
    if kind == "leaf":
        return chance.choice(LEAVES)
    values = [value(chance, depth - 1) for _ in range(chance.randrange(4))]
    return values if kind == "list" else dict(zip(chance.sample(["a", "b", "//", "d"], 4), values, strict=False))


def commented(chance, document):
    tokens = re.findall(r'"(?:[^"\\]|\\.)*"|[-\w.]+|\S', json.dumps(document))
    gaps = ("", "", " ", "\n  ", '// note-{} "],\n', "/* note-{} // }},\n */")
    return "".join(token + chance.choice(gaps).format(number) for number, token in enumerate(tokens))


def test_any_change_gives_the_new_document_and_keeps_every_comment():
    chance = random.Random(7)
    for _ in range(600):
        old, new = {"a": value(chance), "b": value(chance)}, {"b": value(chance), "d": value(chance)}
        text = commented(chance, old)
        changed = rewritten(text, new, "  ")
        assert json.loads(without_comments(text)) == old
        assert json.loads(without_comments(changed)) == new, text
        assert re.findall(r"note-\d+", changed) == re.findall(r"note-\d+", text), text


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "a": 1 // One\n}\n',
        '// Mine\n{\n  /* Two */ "a": [1],\n  "b": {}\n  // Last\n}',
        "{\n  // Nothing yet\n}\n",
        '{"a": 1 /* One */}',
        "{} // Empty",
    ],
)
def test_what_was_added_comes_out_without_a_trace(text):
    document = json.loads(without_comments(text))
    assert rewritten(rewritten(text, document | {"ours": {"x": [1]}}, "  "), document, "  ") == text


def test_an_entry_leaves_a_list_without_moving_its_neighbours_comments():
    assert rewritten("[\n  1,\n  2, // Two\n  3 // Three\n]", [2, 3], "  ") == "[\n  2, // Two\n  3 // Three\n]"
