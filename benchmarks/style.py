"""How well and how fast lint tells agent prose from human prose, and what style costs in a hook.

    python benchmarks/style.py PROSE [--peer PYTHON]

PROSE has the folders human/ and agent/, of files named REPOSITORY__PATH.md. PYTHON has cringe-filter installed.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from sklearn.metrics import roc_auc_score
from timing import throwaway_home

from touchjudge import lint
from touchjudge.calls import tool_call
from touchjudge.checks.style import writes
from touchjudge.config.schema import Settings
from touchjudge.engine import Engine
from touchjudge.events import Session, ToolResult

ROUNDS = 3
SCAN = """
import json, sys, time
{setup}
texts = json.load(sys.stdin)
scan(texts[0])
start = time.process_time()
for text in texts:
    scan(text)
print(time.process_time() - start)
"""
OURS = SCAN.format(setup="from touchjudge import lint as scan")
PEER = SCAN.format(setup="from cringe_filter.lint import lint_text as scan")


def accuracy(name, reports):
    rates = {}
    for label in ("human", "agent"):
        own = [report for report in reports if report.path.startswith(label)]
        warnings = sum(finding.action == "warn" for report in own for finding in report.findings)
        rates[label] = 1000 * warnings / sum(report.words for report in own)
    auc = roc_auc_score([each.path.startswith("agent") for each in reports], [each.score for each in reports])
    print(f"{name}: warnings per 1,000 words {rates['human']:.2f} human, {rates['agent']:.1f} agent. AUC {auc:.3f}")


def by_repository(reports):
    """Every second repository of each class makes a half, which shows how much the figures move between sources."""
    repositories = sorted({report.path.split("__")[0] for report in reports})
    for half in (0, 1):
        accuracy(f"half {half + 1}", [each for each in reports if each.path.split("__")[0] in repositories[half::2]])


def speed(texts, peer):
    scanners = {"touchjudge": (sys.executable, OURS)} | ({"cringe-filter": (peer, PEER)} if peer else {})
    seconds = {name: [] for name in scanners}
    for _ in range(ROUNDS):
        for name, (python, program) in scanners.items():
            seconds[name].append(float(output(python, "-c", program, stdin=json.dumps(texts))))
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    rates = {name: megabytes / statistics.median(times) for name, times in seconds.items()}
    print("speed:", ", ".join(f"{name} {rate:.2f} MB/s" for name, rate in rates.items()))
    if peer:
        print(f"speed ratio: {rates['touchjudge'] / rates['cringe-filter']:.1f}")


def write_path(texts, home):
    seconds = []
    for number, text in enumerate(texts):
        context = Engine(Session("benchmark", "1", cwd=str(home)), Settings(root=str(home))).context
        call = tool_call("1", "Write", {"file_path": f"{number}.md", "content": text})
        (home / f"{number}.md").write_text(text, encoding="utf-8")
        start = time.process_time()
        list(writes.after_write(ToolResult(call, ""), context))
        seconds.append(time.process_time() - start)
    print(f"note on a whole written file: median {1000 * statistics.median(seconds):.1f} ms of CPU")


def output(*command, stdin=""):
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prose", type=Path)
    parser.add_argument("--peer")
    options = parser.parse_args()
    paths = [path for label in ("human", "agent") for path in sorted((options.prose / label).glob("*.md"))]
    texts = [path.read_text("utf-8") for path in paths]
    with throwaway_home() as home:
        reports = [lint(text, f"{path.parent.name}/{path.name}") for path, text in zip(paths, texts, strict=True)]
        accuracy("all", reports)
        by_repository(reports)
        speed(texts, options.peer)
        write_path(texts, home)


if __name__ == "__main__":
    main()
