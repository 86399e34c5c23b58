"""What holds for every format: telling it, damage, limits and any input at all."""

import codecs
import json
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.transcripts import EXAMPLES, RECORDED, assistant, claims_a_pass, read, save, user
from touchjudge.errors import InputError
from touchjudge.events import AssistantMessage, Prompt, ToolCall, ToolResult, TurnEnd
from touchjudge.hosts.rows import MAX_RECORD_BYTES
from touchjudge.hosts.transcripts import open_transcript

FILES = {path.name: path for path in sorted(RECORDED.glob("*.json*"))}
DOCUMENTS = {
    "mini": {
        "trajectory_format": "mini-swe-agent-1",
        "info": {"config": {"model": {"model_name": "m"}}},
        "messages": [
            {"role": "user", "content": "Fix it"},
            {"role": "assistant", "content": "```bash\nls\n```", "extra": {"response": {"usage": {}}}},
            {"role": "user", "content": "<returncode>0</returncode>", "extra": {"returncode": 0}},
        ],
    },
    "swe": {
        "history": [{"role": "user", "content": "Fix it"}],
        "trajectory": [{"action": "edit a b", "observation": "", "thought": "", "state": {"open_file": "a"}}],
    },
    "opencode": json.loads(FILES["opencode.json"].read_text(encoding="utf-8")),
}
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner),
    max_leaves=4,
)


def unnumbered(path):
    events = [
        replace(each, call=replace(each.call, line=0)) if isinstance(each, ToolResult) else each for each in read(path)
    ]
    return [replace(event, line=0) for event in events]


@pytest.mark.parametrize("name", FILES)
def test_the_content_tells_the_format(name):
    Path("notes.txt").write_bytes(FILES[name].read_bytes())
    assert name.startswith(open_transcript("notes.txt").session.host)


@pytest.mark.parametrize("name", FILES)
def test_a_file_saved_on_windows_reads_the_same(name):
    Path("saved").write_bytes(codecs.BOM_UTF8 + b"\r\n" + FILES[name].read_bytes().replace(b"\n", b"\r\n \r\n"))
    assert unnumbered(Path("saved")) == unnumbered(FILES[name])


@pytest.mark.parametrize("name", FILES)
def test_the_size_of_a_batch_changes_no_event(name):
    transcript = open_transcript(FILES[name])
    singly, *others = ([event for batch in transcript.batches(size) for event in batch] for size in (1, 3, 1000))
    assert singly
    assert others == [singly, singly]


def test_long_lines_come_in_small_batches():
    transcript = open_transcript(save("long", [user("word " * 2**18)] * 4))
    assert max(sum(isinstance(event, Prompt) for event in batch) for batch in transcript.batches(200)) == 1


def test_broken_lines_are_skipped_and_counted_and_unknown_records_are_not():
    lines = [json.dumps(row) for row in claims_a_pass()]
    deep = "[" * 100_000 + "]" * 100_000
    Path("t").write_text("\n".join(['ut": 1}', *lines, '{"type": "new"}', deep, "7", lines[0][:30]]))
    transcript = open_transcript("t")
    assert [event.line for event in transcript.events() if isinstance(event, TurnEnd)] == [7]
    assert (transcript.skipped, transcript.tool_calls) == (4, 2)


def test_odd_characters_lose_no_record():
    text = "\n".join(
        [json.dumps(user("a\u2028b"), ensure_ascii=False), json.dumps(user("c\ud83d")), json.dumps(user("d@"))]
    )
    Path("t").write_bytes(text.encode().replace(b"@", b"\xff"))
    assert [(each.text, each.line) for each in read(Path("t"), Prompt)] == [("a\u2028b", 1), ("c?", 2), ("d\ufffd", 3)]


def test_numbers_that_passed_through_a_data_frame_read_the_same():
    row = assistant("Done.", usage={"input_tokens": 7.0}, timestamp=1_800_000_000.0)
    assert [(each.usage.input, each.time) for each in read([row], AssistantMessage) if each.usage] == [(7, 1.8e9)]


def test_a_line_over_the_limit_is_skipped():
    with save("t", [user("Go")]).open("ab") as file:
        file.truncate(MAX_RECORD_BYTES + 5000)
        file.write(b"\n" + json.dumps(assistant("Done.")).encode())
    transcript = open_transcript("t")
    assert [event.line for event in transcript.events() if isinstance(event, TurnEnd)] == [3]
    assert transcript.skipped == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a transcript"),
        (b"# Notes\n", "not a transcript"),
        (b'{"name": "a package"}', "not a transcript"),
        (b'{"level": "info"}\n{"level": "warn"}\n', "not a transcript"),
        (b'{\n"info": {"id": "s"},\n"messages": [', "cut"),
        (b"[" * 100_000, "nested too deeply"),
        (json.dumps(user("Go")).encode("utf-16"), "UTF-16"),
        ("\r".join([json.dumps(user("Go"))] * 2).encode(), "bare CR"),
    ],
    ids=range(8),
)
def test_what_is_no_transcript_is_named_with_the_cause(content, cause):
    Path("file").write_bytes(content)
    with pytest.raises(InputError, match=f"^file: .*{cause}"):
        open_transcript("file")


def test_a_document_over_the_limit_is_refused():
    with Path("big").open("wb") as file:
        file.write(b'{\n"messages": [')
        file.truncate(MAX_RECORD_BYTES + 1)
    with pytest.raises(InputError, match="limit of 64 MiB"):
        open_transcript("big")


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


@pytest.mark.parametrize("name", [*DOCUMENTS, *(name for name in FILES if name.endswith("l"))])
@given(junk=st.lists(JUNK, min_size=1, max_size=4), chance=st.randoms(use_true_random=True))
def test_any_value_in_any_place_gives_well_typed_events(name, junk, chance):
    lines = [json.dumps(DOCUMENTS[name])] if name in DOCUMENTS else FILES[name].read_text("utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    every = list(places(rows))
    for holder, key in chance.sample(every, max(1, len(every) // 20)):
        holder[key] = chance.choice(junk)
    try:
        events = list(open_transcript(save("fuzzed", rows)).events())
    except InputError:
        return
    for event in events:
        assert msgspec.json.decode(msgspec.json.encode(event), type=type(event)) == event


@given(share=st.floats(0.3, 1), path=st.sampled_from(sorted(EXAMPLES.glob("*.jsonl"))))
def test_a_file_cut_anywhere_gives_the_calls_before_the_cut(share, path):
    data = path.read_bytes()
    Path("cut").write_bytes(data[: int(len(data) * share)])
    calls = read(Path("cut"), ToolCall)
    assert calls == read(path, ToolCall)[: len(calls)]
