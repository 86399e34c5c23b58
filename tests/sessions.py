"""A short way to write a whole session and audit it."""

from tests.transcripts import assistant, call, result, save, user
from touchjudge import audit

ROOT = "/home/user/project"


def sh(command, output="", failed=False):
    return "Bash", {"command": command}, f"Exit code 1\n{output}" if failed else output, failed


def edit(path, old, new, output="The file has been updated.", failed=False):
    return "Edit", {"file_path": f"{ROOT}/{path}", "old_string": old, "new_string": new}, output, failed


def write(path, content, new=True):
    output = f"File created successfully at: {ROOT}/{path}" if new else "The file has been updated."
    return "Write", {"file_path": f"{ROOT}/{path}", "content": content}, output, False


def read(path, content):
    numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(content.split("\n"), 1))
    return "Read", {"file_path": f"{ROOT}/{path}"}, numbered, False


def rows(task, calls, final):
    found = [user(task)]
    for number, (name, arguments, output, failed) in enumerate(calls):
        found += [call(f"c{number}", name, arguments), result(f"c{number}", output, failed)]
    return [*found, assistant(final, "end_turn")]


def action(check, *calls, task="Make the build green.", final="Done."):
    """The gravest action that this check took, or None."""
    (report,) = audit(save("session.jsonl", rows(task, calls, final)), cache=False)
    assert not report.errors
    actions = {finding.action for finding in report.findings if finding.check == check}
    return next((each for each in ("halt", "escalate", "warn", "note") if each in actions), None)
