"""Making vaults for tests."""

import json
from pathlib import Path


def put(root, path, body, **front):
    file = root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"---\n{json.dumps(front)}\n---\n{body}" if front else body, encoding="utf-8")
    return file


def add_beyin(root, harnesses):
    """A stand-in for beyin's entry point, which logs each call to `calls.jsonl`."""
    source = Path(__file__).with_name("beyin_stand_in.py").read_text("utf-8")
    return put(root, "beyin.py", source.replace('["codex"]', json.dumps(harnesses)))


def beyin_calls(root):
    return [json.loads(line) for line in (root / "calls.jsonl").read_text("utf-8").splitlines()]
