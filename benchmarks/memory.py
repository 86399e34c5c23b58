"""Search quality, recall, silence, speed at 5,000 notes, and writers that race.

    python benchmarks/memory.py VAULT_DATA TRANSCRIPTS

VAULT_DATA holds `vault/` and `queries.jsonl`, whose lines have `query` and `gold` (note ids). TRANSCRIPTS is a folder
of coding sessions that have nothing to do with that vault.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from timing import BARE_PYTHON, medians, process, throwaway_home

from touchjudge import Vault
from touchjudge.errors import InputError
from touchjudge.events import Prompt
from touchjudge.hosts.transcripts import open_transcript
from touchjudge.vault.notes import read_note

LARGE = 5000
WRITER = """
import sys
from pathlib import Path
from touchjudge import Vault
from touchjudge.vault.selection import Selection
from touchjudge.vault.writing import create_note
root, name = Path(sys.argv[1]), sys.argv[2]
for count in range(40):
    text = f"{name}n{count} " + "filler " * 2000 + "end"
    print(create_note(Selection(root), f"{name}n{count}", text, {}).path, flush=True)
    Vault(root).search("filler")
"""


def typed_prompts(folder):
    prompts = {}
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        try:
            events = open_transcript(path).events()
        except InputError:
            continue
        prompts |= dict.fromkeys(event.text for event in events if isinstance(event, Prompt) and event.typed)
    return list(prompts)


def quality(vault, queries, prompts):
    found = [([hit.id for hit in vault.search(each["query"])], set(each["gold"])) for each in queries]
    for depth in (1, 5):
        shares = [len(gold.intersection(ids[:depth])) / len(gold) for ids, gold in found]
        print(f"search recall@{depth}: {statistics.mean(shares):.3f}")
    recalled = [any(hit.id in each["gold"] for hit in vault.recall(each["query"])) for each in queries]
    print(f"recall includes a gold note: {statistics.mean(recalled):.1%} of {len(queries):,} queries")
    silent = [not vault.recall(prompt) for prompt in prompts]
    print(f"recall stays silent: {statistics.mean(silent):.1%} of {len(prompts):,} coding prompts")


def speed(source, root, queries, prompts):
    bodies = [read_note(source, str(path.relative_to(source))).body for path in sorted(source.rglob("*.md"))]
    for number, body in zip(range(LARGE), itertools.cycle(bodies)):
        path = root / f"folder-{number % 50}/note-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\nid: note-{number}\n---\n{body}", "utf-8")
    vault, start = Vault(root), time.process_time()
    vault.search("first")
    print(f"first index of {LARGE:,} notes: {time.process_time() - start:.1f} s of CPU")
    questions, requests = itertools.cycle(each["query"] for each in queries[::7]), itertools.cycle(prompts)

    def edit_and_recall():
        with path.open("a", encoding="utf-8") as file:
            file.write("One more line.\n")
        vault.recall(next(questions))

    bare = {"bare": process(BARE_PYTHON)}
    warm = {
        "a question": lambda: vault.recall(next(questions)),
        "a coding prompt": lambda: vault.recall(next(requests)),
    }
    for jobs in (warm, {"a question after a hand edit": edit_and_recall}):
        seconds = medians(bare | jobs, rounds=60)
        for name in jobs:
            print(f"warm recall, {name}: {seconds[name] / seconds['bare']:.2f}x bare ({seconds[name] * 1000:.0f} ms)")


def race(root):
    root.mkdir()
    commands = [[sys.executable, "-c", WRITER, root, f"w{number}"] for number in range(8)]
    writers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]
    promised = [writers[0].stdout.readline().strip() for _ in range(20)]
    writers[0].kill()
    promised += [path for writer in writers for path in writer.communicate()[0].split()]
    files = list(root.rglob("*.md"))
    lost = sum(not (root / path).exists() for path in promised)
    torn = sum(not file.read_text("utf-8").endswith(" end\n") for file in files)
    missing = len(files) - len(Vault(root).search("filler", limit=1000))
    print(f"eight writers, one killed: {len(files)} notes, {lost} lost, {torn} torn, {missing} not in the index")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--only", choices=("quality", "speed", "race"))
    given = parser.parse_args()
    queries = list(map(json.loads, (given.data / "queries.jsonl").read_text("utf-8").splitlines()))
    prompts = typed_prompts(given.transcripts)
    with throwaway_home() as home:
        if given.only in (None, "quality"):
            quality(Vault(given.data / "vault"), queries, prompts)
        if given.only in (None, "speed"):
            speed(given.data / "vault", home / "large", queries, prompts)
        if given.only in (None, "race"):
            race(home / "raced")


if __name__ == "__main__":
    main()
