"""Each host's tool names and argument names, read into one kind of call."""

import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from touchjudge.events import Edit, ToolCall, ToolKind
from touchjudge.patches import read_patch

_NAMES: dict[ToolKind, str] = {
    "shell": "bash shell shell_command exec_command local_shell run_shell_command powershell write_stdin bashoutput "
    "monitor execute_bash bash_command terminal",
    "read": "read read_file read_many_files view view_image notebookread open",
    "search": "grep glob find ls list rg grep_search search_file_content list_directory list_dir lsp codesearch",
    "edit": "edit multiedit write notebookedit write_file replace apply_patch patch create str_replace "
    "str_replace_editor str_replace_based_edit_tool file_editor",
    "web": "webfetch websearch web_fetch web_search google_web_search fetch",
    "agent": "agent task spawn_agent wait_agent subagent taskoutput workflow invoke_agent",
    "mcp": "listmcpresourcestool readmcpresourcetool readmcpresourcedirtool list_mcp_resources read_mcp_resource "
    "list_mcp_resource_templates",
    "bookkeeping": "todowrite todoread write_todos update_plan exitplanmode enterplanmode askuserquestion question "
    "toolsearch skill activate_skill taskcreate taskupdate tasklist taskget request_user_input submit tool_search "
    "croncreate crondelete cronlist schedulewakeup listagents list_agents list_agent_models reportfindings "
    "deferredtoolplaceholder pushnotification teamcreate teamdelete update_topic enter_plan_mode exit_plan_mode "
    "complete_task list_background_processes ask_user report_intent task_complete finish think "
    "mark_task_complete task_tracker request_user_input_async sleep clock__curr_time",
    # These run no command and write no file by themselves. What `exec` runs arrives as calls of its own.
    "other": "exec wait codemode sendmessage send_message send_input close_agent resume_agent taskstop killshell "
    "enterworktree exitworktree read_background_output followup_task interrupt_agent "
    "read_bash write_bash stop_bash read_powershell write_powershell stop_powershell",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_PATH = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "dir_path")
_OLD = ("old_string", "oldString", "oldText", "old_str")
_NEW = ("new_string", "newString", "newText", "new_str", "new_source")
_FOLDER = ("workdir", "cwd", "dir_path", "directory", "working_directory")
_PATCH = ("command", "input", "patch", "patchText")


def tool_call(id: str, name: str, arguments: object, *, line: int = 0, time: float | None = None) -> ToolCall:
    """Arguments that are no mapping, such as a free-form patch, are kept under the key `input`."""
    given: dict[str, Any] = arguments if isinstance(arguments, dict) else {"input": arguments}
    kind = _KINDS.get(name.lower()) or ("mcp" if name.startswith("mcp_") else "other")
    path = _text(given, _PATH)
    if kind == "edit" and given.get("command") == "view":
        kind = "read"
    edits = tuple(_edits(path, given)) if kind == "edit" else ()
    paths = tuple(dict.fromkeys(edit.path for edit in edits)) or ((path,) if path else ())
    if kind == "shell" and "ws" in given:
        kind = "web"  # A Monitor that listens to a WebSocket.
    command = _command(given) if kind == "shell" else ""
    folder = _text(given, _FOLDER) if kind == "shell" else ""
    return ToolCall(id, name, kind, given, command, paths, edits, folder, line=line, time=time)


def is_known(name: str) -> bool:
    return name.lower() in _KINDS


def _text(given: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    for key in keys:
        if isinstance(value := given.get(key), str):
            return value
    return ""


def _command(given: Mapping[str, Any]) -> str:
    words = given.get("command")
    if not isinstance(words, list):
        return _text(given, ("command", "cmd", "input"))
    if len(words) == 3 and words[1] in ("-c", "-lc"):
        return str(words[2])
    return shlex.join(map(str, words))


def _edits(path: str, given: Mapping[str, Any]) -> Iterator[Edit]:
    if not path:
        yield from read_patch(_text(given, _PATCH))
    elif isinstance(content := given.get("content", given.get("file_text")), str):
        yield Edit(path, new=content, whole=True)
    else:
        parts = given["edits"] if isinstance(given.get("edits"), list) else [given]
        yield from (Edit(path, _text(part, _OLD), _text(part, _NEW)) for part in parts if isinstance(part, dict))
