"""What touchjudge adds to every request of a clean session: `python benchmarks/standing_cost.py [HOST...]`.

Each real host says hello to the scripted model with and without touchjudge, and the requests are compared.
Tokens are estimated as characters divided by four, since each provider has its own tokenizer.
"""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.live.drivers import DRIVERS
from tests.live.drivers.base import Host
from tests.live.model import Request, strings
from touchjudge.checks.style.catalog import block
from touchjudge.config.schema import Settings
from touchjudge.hosts.skills import shipped

CHARACTERS_PER_TOKEN = 4
PARTS = ("block", "tools", "skills", "other")


def hello(host: Host) -> Request:
    (request,) = host.prompt("Hello")
    host.end_session()
    return request


def gain(bare: Request, supervised: Request) -> Counter[str]:
    """Characters by part. Tool definitions count as compact JSON, and all else as lines gained less lines lost."""
    added = Counter(tools=len(tools_of(supervised)) - len(tools_of(bare)))
    before, after = Counter(lines_of(bare)), Counter(lines_of(supervised))
    for line in before | after:
        added[part_of(line)] += (after[line] - before[line]) * (len(line) + 1)
    return added


def tools_of(request: Request) -> str:
    return json.dumps(request.body.get("tools"), ensure_ascii=False, separators=(",", ":"))


def lines_of(request: Request) -> list[str]:
    sent = [message for message in request.messages if message.get("role") not in ("assistant", "model")]
    said = [message.get("content") or message.get("parts") for message in sent]
    system = [request.body.get(key) for key in ("system", "instructions", "systemInstruction")]
    return "\n".join(strings([system, said])).splitlines()


def part_of(line: str) -> str:
    if any(rule in line for rule in block(Settings().style).splitlines() if rule):
        return "block"
    if re.search(rf"(?i)skill|<description>|^- (?:{'|'.join(shipped())}):", line):
        return "skills"
    return "tools" if "mcp__touchjudge" in line else "other"


def measure(name: str) -> None:
    with DRIVERS[name]() as host:
        bare = hello(host)
        host.install("--preset", "guard")
        report(f"{name}, no vault", gain(bare, hello(host)))
        host.touchjudge("memory", "init", str(host.home / "vault"), check=True)
        report(f"{name}, with a vault", gain(bare, hello(host)))
        host.install("--preset", "watch")
        report(f"{name}, watch", gain(bare, hello(host)))


def report(label: str, characters: Counter[str]) -> None:
    figures = [*(characters[part] for part in PARTS), characters.total()]
    print(f"{label:<28}" + "".join(f"{round(each / CHARACTERS_PER_TOKEN):>8}" for each in figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", nargs="*", default=list(DRIVERS), help=f"any of {', '.join(DRIVERS)}")
    hosts = parser.parse_args().hosts
    print(f"{'Estimated tokens':<28}" + "".join(f"{part:>8}" for part in (*PARTS, "total")))
    for name in hosts:
        measure(name)


if __name__ == "__main__":
    main()
