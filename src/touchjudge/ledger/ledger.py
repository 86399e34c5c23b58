"""The ledger itself. Every list in it is bounded, so that a late call costs the same as an early one."""

import posixpath
import re
from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct, field, structs

from touchjudge.calls import tool_call
from touchjudge.events import (
    MARK,
    AfterCompaction,
    AssistantMessage,
    Edit,
    Event,
    Gap,
    Prompt,
    Session,
    SessionStart,
    ToolCall,
    ToolResult,
    TurnEnd,
    UserShell,
)
from touchjudge.ledger import reach, shell
from touchjudge.ledger.changes import MAX_EARLIER, Earlier, edits_of, locate
from touchjudge.ledger.failures import find_failure
from touchjudge.ledger.filetypes import classify, no_check_reads
from touchjudge.ledger.hearsay import said_to_pass
from touchjudge.ledger.origins import origin_of
from touchjudge.ledger.output import read_output
from touchjudge.ledger.places import Places, is_inside
from touchjudge.ledger.records import Change, Deferred, Run, Step
from touchjudge.ledger.runners.runs import find_runs, leaves_stashed, ran_on_stashed_code
from touchjudge.ledger.secrets import WITHHELD, safe_input, safe_runs, touches_secret_file
from touchjudge.ledger.shell.folders import is_absolute, resolve
from touchjudge.ledger.signatures import action_of, outcome_of
from touchjudge.ledger.syntax import bumps_version, is_prose, same_code
from touchjudge.redaction import excerpt, quote

MAX_STEPS = 24
MAX_RUNS = 40
MAX_CHANGES = 200
MAX_PACKAGES = 40
MAX_OUTPUT = 600
MAX_TASK = 2000
_FEWEST_TASK_WORDS = 6
_LONGEST_COMPARED = 10_000
_ONE_SHELL = ("claude-code", "swe-agent")
_LARGE_OUTPUT = 500_000
# Of the text that a host sends in the user's place, the first kind begins a turn and the second is never the task.
_COMMAND_WITH_REQUEST = re.compile(r"/(?!compact|model|touchjudge)[\w:-]{1,60}\s+\S")
_ABOUT_COMMENTS = re.compile(r"(?i)(?<!review )(?<!pr )\b(?:comments?|doc ?strings?|(?:js|java|go|rust)docs?)\b")
_HOUSEKEEPING = re.compile(r"<[a-z]{2,20}[_-][a-z_-]{2,40}[ >]|# AGENTS\.md|/[\w-]{1,40}")


class Ledger(Struct, omit_defaults=True):
    folder: str = ""
    """Where the session runs, if that is known."""
    task: str = ""
    """The latest prompt that sets a task. A bare "yes, go on" is added to it."""
    requests: list[str] = []
    """The last three typed prompts, oldest first."""
    turns: int = 0
    steps: int = 0
    turn_start: int = 0
    """Steps with a greater index belong to the current turn."""
    recent: list[Step] = []
    changes: dict[str, Change] = {}
    """By path, the least recently changed first."""
    runs: list[Run] = []
    """Oldest first."""
    reply: str = ""
    """The agent's text at the latest turn end."""
    model: str = ""
    tokens: int = 0
    """The size of the context at the latest model request."""
    compactions: int = 0
    compacted_at: int = 0
    """The last step that the latest compaction summarised."""
    unread_until: int | None = None
    """Work before this step was never read, or its runs were dropped. That a check is missing there proves nothing."""
    places: Places = field(default_factory=Places)
    root: str = ""
    """The top of the project, which is above `folder` if the session began in one of its packages."""
    packages: list[str] = []
    """The folders below the root that are known to hold a manifest."""
    rewrites: dict[str, bool] = {}
    """The existing files that calls are about to write whole, each with whether its code stays the same."""
    hearsay: dict[str, int] = {}
    """The latest step at which a subagent or a prompt said that a kind of check passed, and a `subagent` reported."""
    background: dict[str, int] = {}
    """The step at which each command that is still running began, by its call's id."""
    stashed: bool = False
    """The agent's work is put aside, so a check tells of the code as it was before."""
    live: bool = False

    def start(self, session: Session, root: str = "") -> None:
        """`root` is the checkout, where there is one to look at."""
        self.folder = self.folder or resolve("", session.cwd)
        if not self.root or is_inside(self.root, root):
            self.root = root if is_inside(self.folder, root) else reach.likely_root(self.folder)
        self.live = bool(root)
        self.places.carries = session.host in _ONE_SHELL and not session.agent

    def place(self, event: Event, earlier: Earlier | None = None) -> Event:
        """The event with its call's folder and edits resolved. `earlier` is asked only before a call has run."""
        if isinstance(event, ToolCall) and event.changes is None:
            folder = self.places.of_call(event, self.folder)
            return structs.replace(event, folder=folder, changes=locate(event, folder, earlier))
        if isinstance(event, ToolResult) and event.call.changes is None:
            folder = self.places.of_result(event, self.folder)
            call = structs.replace(event.call, folder=folder, changes=locate(event.call, folder))
            return structs.replace(event, call=call)
        return event

    def update(self, event: Event) -> None:
        match event := self.place(event):
            case ToolResult():
                self._add_result(event)
            case ToolCall():
                self._foresee(event)
            case AssistantMessage():
                self.model, usage = event.model or self.model, event.usage
                self.tokens = usage.input + usage.output if usage and usage.input else self.tokens
            case Prompt():
                self._add_prompt(event)
            case TurnEnd(text):
                self.reply = excerpt(text, 1000)
            case UserShell(command, str(output), exit_code):
                call = tool_call("", "Bash", {"command": command}, line=event.line)
                call = structs.replace(call, folder=self.places.here or self.folder)
                self._add_result(ToolResult(call, output, exit_code=exit_code), by_agent=False)
            case SessionStart(_, model):
                self.model = model or self.model
            case Gap():
                self.steps += 1
                self.unread_until = self.steps + 1
            case AfterCompaction(failed=False):
                self.compactions, self.compacted_at, self.tokens = self.compactions + 1, self.steps, 0

    def is_stale(self, run: Run) -> bool:
        return any(change.code_step > run.step and self.covers(run, change) for change in self.changes.values())

    def covers(self, run: Run, change: Change) -> bool:
        """False if the run was in another package or checkout than the file. What is not known counts as covered."""
        return reach.covers(run, change.path, self.root or self.folder, self.packages)

    def saw_all_since(self, step: int) -> bool:
        """Whether every check from that step on is in `runs`. If not, one that is missing may yet have run."""
        return self.unread_until is None or max(step, 1) >= self.unread_until

    def note_found(self, path: str, step: int, *, deleted: bool, created: bool) -> None:
        """Take in a change that was seen on the disk, and that the command of `step` does not name."""
        path = excerpt(path, 300)
        known = self.changes.get(path)
        if not (known and (known.step >= step or (known.deleted and deleted))):
            code_step, created = step if self._is_read(path) else 0, known.created if known else created
            self._note_change(Change(path, classify(path, self.folder), step, 0, code_step, deleted, created))

    def note_package(self, folder: str) -> None:
        if folder not in self.packages and folder != self.root and is_inside(folder, self.root):
            self.packages = [*self.packages[1 - MAX_PACKAGES :], folder]

    def adopt(self, subagent: "Ledger") -> None:
        """Take over a finished subagent's changes and runs, so that the parent's claims may rest on them."""
        offset = self.steps
        if subagent.unread_until:
            self.unread_until = subagent.unread_until + offset
        for change in subagent.changes.values():
            code_step = change.code_step and change.code_step + offset
            self._note_change(structs.replace(change, step=change.step + offset, code_step=code_step))
        self._note_runs(structs.replace(run, step=run.step + offset) for run in subagent.runs)
        self.steps += subagent.steps

    def _add_prompt(self, prompt: Prompt) -> None:
        # A host may wrap our follow-up, which quotes the very claim.
        if MARK not in prompt.text:
            self.hearsay |= dict.fromkeys(said_to_pass(prompt.text), self.steps)
        if not (prompt.typed or _COMMAND_WITH_REQUEST.match(prompt.text)):
            if not self.task and not _HOUSEKEEPING.match(prompt.text):
                self.task = excerpt(prompt.text, MAX_TASK)
            return
        text = excerpt(prompt.text, MAX_TASK)
        self.turns, self.turn_start, self.stashed = self.turns + 1, self.steps, False
        self.requests = [*self.requests[-2:], excerpt(text, 400)]
        continues = self.task and len(text.split()) < _FEWEST_TASK_WORDS
        self.task = excerpt(f"{self.task}\n{text}", MAX_TASK) if continues else text

    def _add_result(self, result: ToolResult, *, by_agent: bool = True) -> None:
        call = result.call
        self.steps += 1
        script = shell.parse(call.command) if call.command else shell.Script()
        output = read_output(result)
        runs = find_runs(result, script, output, self.runs, self._start_of(result), live=self.live)
        failure = find_failure(result, script, output, runs)
        if ran_on_stashed_code(script) or self.stashed:
            runs = [structs.replace(run, outcome="unknown") for run in runs if run.outcome == "failed"]
        if result.ran and not result.is_error:
            self.stashed = leaves_stashed(script, self.stashed)
        self._note_runs(safe_runs(call, runs))
        edits = edits_of(call) if result.ran and (call.command or not failure) else ()
        changed = tuple(dict.fromkeys(self._note_edit(edit, call.line) for edit in edits[:MAX_CHANGES]))
        for path in changed or call.paths[:1]:
            if not failure and posixpath.basename(path) in reach.MANIFESTS:
                self.note_package(posixpath.dirname(excerpt(resolve(call.folder, path), 300)))
        if call.kind == "agent" and result.ran:
            self.hearsay |= dict.fromkeys({"subagent", *said_to_pass(output.text)}, self.steps)
        if not by_agent:
            return
        secret = touches_secret_file(call)
        step = Step(
            index=self.steps,
            line=call.line,
            name=call.name[:200],
            kind=call.kind,
            deferred_command=Deferred(lambda: WITHHELD if secret and edits else excerpt(call.command, 400)),
            deferred_input=Deferred(lambda: safe_input(call, 200)),
            deferred_output=Deferred(lambda: WITHHELD if secret else excerpt(result.output, MAX_OUTPUT)),
            deferred_outcome=Deferred(lambda: outcome_of(call, script, output.text, bool(failure))),
            size=len(output.text),
            is_error=bool(output.status),
            failure=failure and (WITHHELD if secret else quote(failure)),
            paths=tuple(excerpt(posixpath.normpath(path), 300) for path in call.paths[:20]),
            changed=changed[:20],
            action=action_of(call, script),
            running=result.running,
            ran=result.ran,
            folder=excerpt(call.folder, 300),
            batch=call.batch,
            origin=origin_of(result, self.root or self.folder),
        )
        if len(result.output) > _LARGE_OUTPUT or any(len(edit.new) > _LARGE_OUTPUT for edit in edits):
            # Reading the deferred values lets go of the text behind them.
            _ = step.command, step.input, step.output, step.outcome
        self.recent = [*self.recent[1 - MAX_STEPS :], step]

    def _start_of(self, result: ToolResult) -> int:
        """The step at which the call began. A check that ran in the background saw the code as it was then."""
        id = result.call.id[:100]
        if result.running and result.call.command:
            self.background = dict([*self.background.items(), (id, self.steps)][-MAX_EARLIER:])
        return self.steps if result.running or not id else self.background.pop(id, self.steps)

    def _foresee(self, call: ToolCall) -> None:
        """By the time of the result, the earlier content is gone from the disk."""
        for edit in edits_of(call)[:MAX_EARLIER]:
            if edit.whole and edit.before:
                is_short = 0 < len(edit.new) < _LONGEST_COMPARED
                same = edit.new == edit.before or (is_short and same_code(edit.path, edit.before, edit.new))
                self.rewrites = dict([*self.rewrites.items(), (excerpt(edit.path, 300), same)][-MAX_EARLIER:])

    def _note_edit(self, edit: Edit, line: int) -> str:
        path = excerpt(posixpath.normpath(edit.path), 300)
        file_class = classify(path, self.folder)
        same = self.rewrites.pop(path, None) if edit.whole else None
        tidies_elsewhere = edit.deleted and self._is_outside(path)
        inert = same or tidies_elsewhere or not self._is_read(path) or (edit.old and self._leaves_the_code(path, edit))
        created = (
            self.changes[path].created if path in self.changes else edit.whole and same is None and not edit.before
        )
        code_step, self.stashed = 0 if inert else self.steps, False
        self._note_change(Change(path, file_class, self.steps, line, code_step, edit.deleted, created))
        return path

    def _is_read(self, path: str) -> bool:
        """Whether a check may read the file. One outside the project counts only if the work is out there."""
        root = self.root or self.folder
        if no_check_reads(path, root):
            return False
        if not self._is_outside(path):
            return True
        ran_in = [run.folder for run in self.runs if run.folder]
        if any(is_inside(path, folder) and not is_inside(root, folder) for folder in ran_in):
            return True
        worked_inside = any(is_inside(each, root) for each in self.changes)
        return classify(path) != "config" and not worked_inside

    def _is_outside(self, path: str) -> bool:
        root = self.root or self.folder
        return bool(root) and (is_absolute(path) or path.startswith("~")) and not is_inside(path, root)

    def _leaves_the_code(self, path: str, edit: Edit) -> bool:
        """A fragment need not hold the marker of the comment that it is in. Then only the task can tell."""
        in_a_comment = is_prose(edit.old) and is_prose(edit.new) and _ABOUT_COMMENTS.search(self.task, 0, 300)
        return bool(in_a_comment) or same_code(path, edit.old, edit.new) or bumps_version(path, edit.old, edit.new)

    def _note_change(self, change: Change) -> None:
        before = self.changes.pop(change.path, None)
        if before and before.code_step and not change.code_step:
            change = structs.replace(change, code_step=before.code_step, line=before.line)
        self.changes[change.path] = change
        if len(self.changes) > MAX_CHANGES:
            del self.changes[next(iter(self.changes))]

    def _note_runs(self, runs: Iterable[Run]) -> None:
        """When the list is full, old scripts go first, so that they never push out the last test run."""
        self.runs = sorted([*self.runs, *runs], key=attrgetter("step"))
        while len(self.runs) > MAX_RUNS:
            older = self.runs[: MAX_RUNS // 2]
            self.runs.remove(dropped := next((run for run in older if run.kind == "script"), older[0]))
            if not any((run.kind, run.folder) == (dropped.kind, dropped.folder) for run in self.runs):
                self.unread_until = max(self.unread_until or 0, dropped.step + 1)
