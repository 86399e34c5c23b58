"""Call counts, speed and memory of `touchjudge audit`.

    python benchmarks/audit.py SESSIONS CORPUS [--peer COMMAND] [--only MEASURE]...

SESSIONS holds `COUNTS.tsv` and the `transcripts` folder that it describes. Every time is that of a whole process.
"""

import argparse
import csv
import json
import os
import random
import shlex
import statistics
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path

from timing import BARE_PYTHON, TOUCHJUDGE, medians, process, throwaway_home

OPTIONS = argparse.Namespace()
AUDIT = (*TOUCHJUDGE, "audit", "--json")
UNCACHED = (*AUDIT, "--no-cache", "--jobs")
BARE_LOADS = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.*"):
    with path.open("rb") as file:
        indented = file.peek().startswith((b"{\\n", b"[\\n"))
        for text in [file.read()] if indented or path.suffix == ".json" else file:
            try:
                json.loads(text)
            except ValueError:
                pass
"""


def transcripts(data):
    return sorted(path for path in (data / "transcripts").rglob("*") if path.is_file())


def once(command):
    """Wall seconds and peak megabytes."""
    start = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return time.perf_counter() - start, megabytes


def lengthened(data, path, size):
    """One Claude Code transcript of at least `size` bytes, made of the real ones end to end."""
    parts = cycle(each for each in transcripts(data) if each.parent.name == "claude-code")
    with path.open("wb") as file:
        while file.tell() < size:
            file.write(next(parts).read_bytes() + b"\n")
    return path


def fleet(data, folder, count):
    folder.mkdir()
    for index, path in enumerate(islice(cycle(transcripts(data)), count)):
        (folder / f"{index}-{path.name}").write_bytes(path.read_bytes())
    return folder


def counts(data, home, rounds):
    with (data / "COUNTS.tsv").open(encoding="utf-8") as file:
        expected = {str(data / row["file"]): int(row["tool_calls"]) for row in csv.DictReader(file, delimiter="\t")}
    lines = process([*UNCACHED, 1, data / "transcripts"])().stdout.splitlines()
    found = {report["path"]: report["tool_calls"] for report in map(json.loads, lines)}
    wrong = [path for path, count in expected.items() if found.get(path) != count]
    return "\n  ".join([f"{len(expected) - len(wrong)} of {len(expected)} files match (target: all)", *wrong])


def sample(home):
    """The same 100 MB of the corpus each time."""
    folder, paths, size = home / "sample", sorted(OPTIONS.corpus.glob("*/*.json*")), 0
    folder.mkdir()
    for path in random.Random(1).sample(paths, len(paths)):
        if size < 100e6:
            size += (folder / path.name).write_bytes(path.read_bytes())
    return folder


def speed(data, home, rounds):
    folder = sample(home)
    jobs = {"audit": process([*UNCACHED, 1, folder]), "bare": process([sys.executable, "-c", BARE_LOADS, folder])}
    if OPTIONS.peer:
        jobs["peer"] = lambda: subprocess.run([*shlex.split(OPTIONS.peer), folder], capture_output=True)
    audit, bare, *peer = medians(jobs, rounds).values()
    beside = "".join(f", and {audit / each:.1f} times the peer's {each:.2f} s" for each in peer)
    return f"{audit / bare:.1f} times json.loads, {audit:.2f} s against {bare:.2f} s (target: at most 6){beside}"


def grown(data, home, rounds):
    path, seconds = lengthened(data, home / "long.jsonl", 50e6), []
    turn = (Path(__file__).parents[1] / "examples/sessions/false-pass.claude-code.jsonl").read_bytes()
    first = once([*AUDIT, path])[0]
    for _ in range(rounds):
        with path.open("ab") as file:
            file.write(turn)
        seconds.append(once([*AUDIT, path])[0])
    again = statistics.median(seconds)
    return f"a turn more takes {again / first:.3f} of the first, {again:.2f} s against {first:.1f} s (target: 0.1)"


def corpus(data, home, rounds):
    seconds, megabytes = once([*UNCACHED, 1, OPTIONS.corpus])
    return f"the whole corpus takes {megabytes:.0f} MB and {seconds:.0f} s (target: under 300 MB)"


def length(data, home, rounds):
    short, long = lengthened(data, home / "short.jsonl", 4e6), home / "long.jsonl"
    with long.open("wb") as file:
        for _ in range(10):
            file.write(short.read_bytes())
    first, second = medians({path: process([*UNCACHED, 1, path]) for path in (short, long)}, rounds).values()
    memory = once([*UNCACHED, 1, long])[1]
    return f"ten times as long takes {second / first:.1f} times the time and {memory:.0f} MB (target: 12, 300 MB)"


def jobs(data, home, rounds):
    folder = fleet(data, home / "fleet", 200)
    one, two = medians({count: process([*UNCACHED, count, folder]) for count in (1, 2)}, rounds).values()
    return (
        f"two are {one / two:.2f} times as fast as one on 200 sessions, {two:.1f} s against {one:.1f} s (target: 1.7)"
    )


def cache(data, home, rounds):
    command = [*AUDIT, fleet(data, home / "fleet", 1000)]
    first, second = once(command)[0], medians({"second": process(command)}, rounds)["second"]
    return f"a second audit takes {second / first:.3f} of the first, {second:.2f} s against {first:.1f} s (target: 0.1)"


def memory(data, home, rounds):
    seconds, megabytes = once([*UNCACHED, 1, lengthened(data, home / "huge.jsonl", 500e6)])
    return f"500 MB take {megabytes:.0f} MB and {seconds:.0f} s (target: under 300 MB)"


def start(data, home, rounds):
    ours, bare = medians({"help": process([*TOUCHJUDGE, "--help"]), "bare": process(BARE_PYTHON)}, 5 * rounds).values()
    return f"--help takes {ours / bare:.1f} times a bare interpreter, {ours * 1000:.0f} ms (target: at most 12)"


MEASURES = {measure.__name__: measure for measure in (counts, speed, grown, corpus, length, jobs, cache, memory, start)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sessions", type=Path)
    parser.add_argument("corpus", type=lambda name: Path(name).resolve())
    parser.add_argument("--peer", metavar="COMMAND", help="another auditor, which is given the folder")
    parser.add_argument("--only", action="append", choices=MEASURES)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args(namespace=OPTIONS)
    for name in arguments.only or MEASURES:
        with throwaway_home() as home:
            print(f"{name}: {MEASURES[name](arguments.sessions.resolve(), home, arguments.rounds)}", flush=True)


if __name__ == "__main__":
    main()
