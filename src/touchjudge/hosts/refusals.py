"""The words in which the hosts say that a call never ran."""

import re

from touchjudge.events import MARK

_NEVER_RAN = re.compile(
    r"\s*(?:<tool_use_error>|Error: )?(?:"
    # Claude Code
    r"The user doesn't want to (?:proceed|take this action)|Sibling tool call errored|Cancelled: parallel tool call"
    r"|(?:Hook )?PreToolUse:\S+ (?:hook (?:blocking )?error|denied)|Permission (?:to use|for this)\b|Blocked: "
    r"|Claude requested permissions|This command requires approval|\[Request interrupted by user for tool use"
    r"|File is in a directory that is denied|Tool permission request failed|InputValidationError"
    # Codex
    r"|(?:Command|Tool call) blocked by PreToolUse hook|(?:exec command|patch) rejected|aborted by user"
    r"|[^\n]{0,60}rejected by user"
    # OpenCode, pi and Gemini CLI
    r"|The user (?:rejected permission|has specified a rule)|Tool execution (?:was )?blocked|Skipped due to queued user"
    rf"|\[Operation Cancelled\]|{re.escape(MARK)})"
)
_CUT = re.compile(r"\[\d+ (?:characters|lines) truncated\]|\[output truncated|\d+ (?:tokens|chars) truncated")


def never_ran(output: str, failed: bool | None) -> bool:
    """The user refused the call, a hook denied it or the host cancelled it. A success cannot forge that."""
    return failed is not False and _NEVER_RAN.match(output, 0, 300) is not None


def is_cut(output: str) -> bool:
    return len(output) > 5000 and "truncated" in output and _CUT.search(output) is not None
