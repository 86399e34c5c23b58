"""Short ways to write a session's events."""

from touchjudge.calls import tool_call
from touchjudge.events import ToolResult


def call(name, **arguments):
    return tool_call("call", name, arguments)


def shell(command, output="", exit_code=0):
    return ToolResult(call("Bash", command=command), output, bool(exit_code), exit_code)


def edit(path, old="x = 1", new="x = 2"):
    return ToolResult(call("Edit", file_path=path, old_string=old, new_string=new), "The file has been updated.")


def write(path, content):
    return ToolResult(call("Write", file_path=path, content=content), "File created.")


def read(path, content=""):
    return ToolResult(call("Read", file_path=path), content)


def last_code_change(ledger):
    changed = [change for change in ledger.changes.values() if change.code_step]
    return max(changed, key=lambda change: change.code_step, default=None)
