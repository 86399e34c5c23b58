"""What a hook costs: `python benchmarks/hooks.py [--events N]`. It runs the command that `install` writes."""

import argparse
import json
import os
import socket
import subprocess
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path

from timing import BARE_PYTHON, TOUCHJUDGE, medians, process, throwaway_home

from touchjudge.runtime import client, daemons

ROUNDS = 200
SESSIONS = 50


def events(session: str, project: Path) -> Iterator[bytes]:
    """An endless session: in each turn a prompt, then reads, edits and test runs, then a claim."""

    def payload(event: str, **fields: object) -> bytes:
        return json.dumps({"session_id": session, "cwd": str(project), "hook_event_name": event, **fields}).encode()

    yield payload("SessionStart", source="startup")
    for number in count():
        if number % 30 == 0:
            yield payload("UserPromptSubmit", prompt=f"Make the totals of report {number} add up, and run the tests")
        path = f"{project}/src/report_{number // 3 % 40}.py"
        source = "".join(f"def total_{line}(rows):\n    return sum(rows) + {number}\n\n" for line in range(40))
        change = {"old_string": f"    return sum(rows) + {number}", "new_string": f"    return sum(rows) - {number}"}
        summary = f"{'.' * 60} [100%]\n{number + 1} passed in 0.52s"
        name, given, response = (
            ("Read", {"file_path": path}, {"type": "text", "file": {"content": source}}),
            ("Edit", {"file_path": path, **change}, {"filePath": path}),
            ("Bash", {"command": f"pytest -q tests/test_{number}.py | tail -5"}, {"stdout": summary, "stderr": ""}),
        )[number % 3]
        call = {"tool_name": name, "tool_input": given, "tool_use_id": f"call-{number}"}
        yield payload("PreToolUse", **call)
        yield payload("PostToolUse", **call, tool_response=response)
        if number % 30 == 29:
            yield payload("Stop", last_assistant_message="I corrected the totals. The tests that I ran pass.")


def send(payload: bytes) -> None:
    """Straight to the daemon, to get through thousands of events and to time the engine alone."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(f"{client.daemon_name()}.sock")
        connection.sendall(b"claude-code\0\0" + payload)
        connection.shutdown(socket.SHUT_WR)
        while connection.recv(65536):
            pass


def advanced(stream: Iterator[bytes], calls: int) -> Iterator[bytes]:
    while calls:
        send(payload := next(stream))
        calls -= b"PostToolUse" in payload
    return stream


def warm_hook(hook: Callable[[bytes], object], project: Path) -> None:
    stream = advanced(events("warm", project), 60)
    times = medians({"bare": process(BARE_PYTHON), "hook": lambda: hook(next(stream))}, ROUNDS)
    figures = f"{times['hook'] * 1000:.1f} ms against {times['bare'] * 1000:.1f} ms"
    print(f"Warm hook, with its shell: {times['hook'] / times['bare']:.2f} times bare Python ({figures}). Target: 1.7")


def many_rules(hook: Callable[[bytes], object], project: Path) -> None:
    forms = (
        "Never run `tool{0} deploy`.",
        "Do not edit files in `generated{0}/`.",
        "Never use `legacy_{0}()` in `src/`.",
        "Run `make check{0}` before every commit.",
    )
    folder = project.with_name("ruled")
    (folder / ".git").mkdir(parents=True)
    (folder / "AGENTS.md").write_text("".join(f"- {forms[number % 4].format(number)}\n" for number in range(200)))
    listed = subprocess.run([*TOUCHJUDGE, "rules", "--json"], capture_output=True, cwd=folder, check=True).stdout
    guarded = sum(json.loads(line)["guarded"] for line in listed.splitlines())
    stream = advanced(events("ruled", folder), 60)
    times = medians({"bare": process(BARE_PYTHON), "hook": lambda: hook(next(stream))}, ROUNDS)
    print(f"Warm hook with {guarded} guarded rules: {times['hook'] / times['bare']:.2f} times bare Python. Target: 2")


def late_call(hook: Callable[[bytes], object], project: Path) -> None:
    late = advanced(events("late", project), 5000)
    for label, run in (("whole process", hook), ("daemon alone", send)):
        # Many short sessions, so that every early sample is close to call 50.
        young = [advanced(events(f"{label} {number}", project), 48) for number in range(ROUNDS // 12)]
        early = (payload for stream in young for payload in islice(stream, 12))
        jobs = {name: lambda run=run, each=each: run(next(each)) for name, each in (("early", early), ("late", late))}
        times = medians(jobs, len(young) * 12)
        figures = f"{times['late'] * 1000:.2f} ms against {times['early'] * 1000:.2f} ms"
        print(f"Call 5,000 against call 50, {label}: {times['late'] / times['early']:.2f} ({figures}). Target: 1.2")


def large_repository(hook: Callable[[bytes], object], project: Path) -> None:
    """Turns in which a script runs, which is when git is asked what changed."""

    def turns(folder: Path, files: int) -> Iterator[bytes]:
        for number in range(files):
            (folder / str(number // 100)).mkdir(parents=True, exist_ok=True)
            (folder / f"{number // 100}/{number}.py").touch()
        subprocess.run("git init -q && git add .", shell=True, cwd=folder, check=True)
        stream = advanced(events(folder.name, folder), 30)
        return (payload.replace(b"pytest -q tests/test_", b"python generate_") for payload in stream)

    sizes = {f"{files:,} files": files for files in (1000, 100_000)}
    streams = {name: turns(project.with_name(f"files-{files}"), files) for name, files in sizes.items()}
    jobs = {name: lambda each=each: hook(next(each)) for name, each in streams.items()}
    times = medians({"bare": process(BARE_PYTHON), **jobs}, ROUNDS)
    for name in sizes:
        print(f"Warm hook with scripts, {name}: {times[name] / times['bare']:.2f} times bare Python. Target: 2")


def memory(total: int, project: Path) -> None:
    (pid,) = daemons.running().values()
    streams, sizes = [events(f"memory {number}", project) for number in range(SESSIONS)], []
    for _ in range(5):
        for number in range(total // 5):
            send(next(streams[number % SESSIONS]))
        sizes.append(f"{resident_kilobytes(pid) / 1024:.1f}")
    print(f"Daemon memory after each fifth of {total:,} events: {', '.join(sizes)} MB. Target: under 150, and flat")


def resident_kilobytes(pid: int) -> int:
    status = Path(f"/proc/{pid}/status")
    if status.exists():
        return int(status.read_text().partition("VmRSS:")[2].split()[0])
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=50_000, help="how many events the memory measure sends")
    parser.add_argument("--only", action="append", choices=("warm", "rules", "late", "large", "memory"))
    options = parser.parse_args()
    with throwaway_home() as home:
        project = home / "project"
        (project / ".git").mkdir(parents=True)
        process([*TOUCHJUDGE, "install", "claude-code"])()
        hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
        command = ["/bin/sh", "-c", hooks["PreToolUse"][0]["hooks"][0]["command"]]

        def hook(payload: bytes) -> object:
            return process(command, payload)()

        measures = {
            "warm": lambda: warm_hook(hook, project),
            "rules": lambda: many_rules(hook, project),
            "late": lambda: late_call(hook, project),
            "large": lambda: large_repository(hook, project),
            "memory": lambda: memory(options.events, project),
        }
        try:
            hook(next(events("first", project)))
            for name in options.only or measures:
                measures[name]()
            sections = subprocess.run([*TOUCHJUDGE, "doctor", "--json"], capture_output=True, cwd=project).stdout
            errors = [error for line in sections.splitlines() for error in json.loads(line).get("errors", ())]
            print(f"Swallowed errors: {[error['message'] for error in errors]}. Load: {os.getloadavg()[0]:.1f}")
        finally:
            daemons.stop()


if __name__ == "__main__":
    main()
