"""Takes the documented commands of a vault's `beyin.py`, in their oldest form."""

import argparse
import hashlib
import json
import sys
from pathlib import Path

HARNESSES = ["codex"]

parser = argparse.ArgumentParser()
commands = parser.add_subparsers(dest="command", required=True)
commands.add_parser("sync")
commands.add_parser("note-create").add_argument("--file", required=True)
receipt = commands.add_parser("receipt")
receipt.add_argument("--file", required=True)
receipt.add_argument("--harness", choices=HARNESSES, default="codex")
given = vars(parser.parse_args())
payload = json.loads(Path(given.pop("file")).read_text("utf-8")) if "file" in given else {}
with open("calls.jsonl", "a", encoding="utf-8") as log:
    print(json.dumps(given | payload), file=log)

if given["command"] == "note-create":
    if not payload["source"].startswith(("notes/", "knowledge/")):
        sys.exit(json.dumps({"error": "invalid_source", "message": "source must be under notes/ or knowledge/"}))
    source, front, body = payload["source"], payload["metadata"], payload["text"]
elif given["command"] == "receipt":
    source = f"receipts/{hashlib.sha256(payload['event_id'].encode()).hexdigest()}.md"
    front, body = {"kind": "receipt", "refs": payload["refs"]}, payload["summary"]
if payload:
    Path(source).parent.mkdir(parents=True, exist_ok=True)
    Path(source).write_text(f"---\n{json.dumps(front)}\n---\n{body}\n", "utf-8")
print(json.dumps({"status": "succeeded"}))
