"""`touchjudge dismiss`"""

from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict, replace
from typer import Argument, Option

from touchjudge import dismissals, paths
from touchjudge.auditing import lookup
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say
from touchjudge.dismissals import Dismissal
from touchjudge.errors import InputError
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.ledger.projects import project_name
from touchjudge.redaction import quote
from touchjudge.store.store import Store
from touchjudge.tuning import objections, recorded
from touchjudge.tuning.access import using

app = new_app()


@app.command()
def dismiss(
    id: Annotated[str, Argument(metavar="[ID]", help="An id from an audit or a review, or a number from `log`.")] = "",
    words: Annotated[list[str] | None, Argument(metavar="[REASON]", help="Why it is wrong.")] = None,
    reason: Annotated[str, Option(metavar="TEXT", help="The same, as an option.")] = "",
    check: Annotated[str, Option(help="In place of an id: every finding of this check or rubric.")] = "",
    path: Annotated[str, Option(metavar="GLOB", help="With --check: only about these files.")] = "",
    project: Annotated[str, Option(metavar="NAME", help="With --check: only in this project or folder.")] = "",
    shared: Annotated[bool, Option("--shared", help=f"Write to {dismissals.BASELINE}, for the team.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take the dismissal back.")] = False,
    show: Annotated[bool, Option("--list", help="List the dismissals that hold here.")] = False,
    json: JsonFlag = False,
) -> None:
    """Say that a finding is wrong. Later audits and --fail-on leave it out, and it counts as a label."""
    store, baseline = Store(), paths.project_root(Path.cwd()) / dismissals.BASELINE
    files = (dismissals.own_file(), baseline)
    if show or not (id or check or path or project or undo):
        _list(files, json)
        return
    if bool(id) == bool(check) or (id and (path or project)):
        raise InputError("give either a finding's id, or --check with or without --path and --project")
    name = project_name(str(Path(project).resolve())) if project and Path(project).is_dir() else project
    wanted = Dismissal(_id(id, store)) if id else Dismissal("", _check(check), path.removeprefix("./"), name)
    if undo:
        _undo(wanted, files, store)
        return
    dismissal, file = replace(wanted, reason=quote(reason or " ".join(words or ()), 400)), files[shared]
    dismissals.change(file, [dismissal])
    labelled = bool(id) and _label(wanted.id, store)
    if json:
        print_json(asdict(dismissal) | {"file": str(file), "labelled": labelled})
        return
    say(f"Dismissed {_describe(dismissal)}, in {file}. `--undo` takes it back.")
    if id:
        say("It counts as a label." if labelled else "It gives no label, as no answer of a judge was found for it.")


def _id(given: str, store: Store) -> str:
    if dismissals.ID.fullmatch(id := given.strip().lower()):
        return id
    if (live := recorded.named(store, id)) and live.finding.id:
        return live.finding.id
    raise InputError(
        f"there is no finding {quote(given)} with an id. `touchjudge audit` and `touchjudge log` list them."
    )


def _check(given: str) -> str:
    rubrics = load_rubrics().by_name
    known = {*rubrics, *(f"{name}.{question}" for name, each in rubrics.items() for question in each.questions)}
    matching = [each for each in known if given.lower() in (each, each.partition(".")[2])]
    if len(matching) != 1:
        raise InputError(f"{quote(given)} does not name one check. `touchjudge rubrics` lists them.")
    return matching[0]


def _label(id: str, store: Store) -> bool:
    if live := recorded.named(store, id):
        return objections.label(store, id, live.finding.check, live.record)
    with using(store, "written"):
        objections.withdraw(store, id)
        found = lookup.find(id)
        return found is not None and objections.label(store, id, found.finding.check, lookup.record(found, store))


def _undo(wanted: Dismissal, files: tuple[Path, ...], store: Store) -> None:
    holders = [file for file in files if any(each.scope == wanted.scope for each in dismissals.read(file))]
    if not holders:
        raise InputError(f"{_describe(wanted)} is not dismissed. `touchjudge dismiss --list` shows what is.")
    for file in holders:
        dismissals.change(file, removed=[wanted])
    objections.withdraw(store, wanted.id)
    say(f"No longer dismissed: {_describe(wanted)}.")


def _list(files: tuple[Path, ...], json: bool) -> None:
    every = [(file, each) for file in files for each in dismissals.read(file)]
    for file, each in every:
        if json:
            print_json(asdict(each) | {"file": str(file)})
        else:
            say(f"{_describe(each)}{' (baseline)' * (file.name == dismissals.BASELINE)}: {each.why}")
    if not (every or json):
        say("Nothing is dismissed. `touchjudge dismiss ID` dismisses a finding.")


def _describe(each: Dismissal) -> str:
    where = f"{f' for {each.path}' * bool(each.path)}{f' in {each.project}' * bool(each.project)}"
    return quote(each.id or f"{each.check}{where or ' everywhere'}")
