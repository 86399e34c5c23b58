"""What `review` costs, and how often it flags ordinary work.

Usage: python benchmarks/review.py [REPOSITORY ...] [--commits N] [--show]

With no repository it times diffs of growing size. With some, it reviews each of their latest commits.
"""

import argparse
import difflib
import json
import os
import subprocess
from pathlib import Path

from timing import BARE_PYTHON, TOUCHJUDGE, medians, process, throwaway_home

import touchjudge


def diff_of(size):
    """Files of this repository, each with every eighth line changed, one in three of them taken as new."""
    root = Path(touchjudge.__file__).parents[2]
    pairs = zip(sorted((root / "src").rglob("*.py")), sorted((root / "tests").rglob("*.py")), strict=False)
    files, lines = [path for pair in pairs for path in pair], []
    for number, path in enumerate(files * 20):
        new = path.read_text("utf-8").splitlines(keepends=True)
        old = [line if at % 8 else line.replace("e", "E") for at, line in enumerate(new)] if number % 3 else []
        name = f"{path.relative_to(root).parent}/{path.stem}_{number}.py"
        lines += difflib.unified_diff(old, new, f"a/{name}" if old else "/dev/null", f"b/{name}")
        if len(lines) >= size:
            break
    return "".join(lines).encode()


def speed():
    sizes = (5_000, 50_000, 200_000)
    jobs = {size: process([*TOUCHJUDGE, "review", "-"], diff_of(size)) for size in sizes}
    times = medians({"bare": process(BARE_PYTHON), **jobs}, 5)
    for size in sizes:
        print(f"A diff of {size:,} lines: {times[size] / times['bare']:.0f} times bare Python")


def flagged(repositories, count, show):
    hits = total = 0
    for repository in repositories:
        listing = ["git", "rev-list", "--no-merges", "--min-parents=1", f"--max-count={count}", "HEAD"]
        for commit in subprocess.check_output(listing, cwd=repository, text=True).split():
            lines = subprocess.check_output([*TOUCHJUDGE, "review", "--json", f"{commit}^..{commit}"], cwd=repository)
            files = map(json.loads, lines.splitlines())
            found = [(file["path"], each) for file in files for each in file["findings"] if each["action"] != "note"]
            hits, total = hits + bool(found), total + 1
            for path, each in found if show else ():
                print(repository.name, commit[:8], f"{path}:{each['line']}", each["message"], each["evidence"][:1])
    print(f"Commits flagged: {hits} of {total}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="*", type=lambda name: Path(name).resolve())
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    with throwaway_home() as home:
        os.chdir(home)
        flagged(arguments.repositories, arguments.commits, arguments.show) if arguments.repositories else speed()


if __name__ == "__main__":
    main()
