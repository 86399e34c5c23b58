"""`touchjudge memory`: search and write the vault."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer
from msgspec.structs import replace

from touchjudge.cli.changes import refresh_skills
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.cli.piped import read_piped
from touchjudge.config.load import load
from touchjudge.config.schema import Settings
from touchjudge.errors import InputError
from touchjudge.files import read_text
from touchjudge.text import one_line, plural
from touchjudge.vault import beyin, catalogue, layout, recall, writing
from touchjudge.vault.index import Index
from touchjudge.vault.selection import Selection, select

app = new_app()
app.info.help = "Search and write the vault."
VaultOption = Annotated[Path | None, typer.Option("--vault", help="Use this vault, not the configured one.")]
FileOption = Annotated[Path | None, typer.Option("--file", help="Read the text from this file.")]


@app.command()
def init(
    path: Annotated[Path, typer.Argument(help="A new folder, or one with notes.")], json: JsonFlag = False
) -> None:
    """Make a folder the vault. Notes that it holds are left as they are."""
    from touchjudge.config.edit import save

    root = Path(os.path.realpath(os.path.expanduser(path)))
    writing.make_vault(root)
    found = catalogue.status(select(root, replace(_settings().memory, vault=str(root))))
    save({"memory.vault": str(root)})
    _show_status(found, json)
    if not json:
        say("Notes in these folders can be put before any prompt. `exclude` and `include` under [memory] narrow that.")
    refresh_skills()


@app.command()
def search(
    query: Annotated[list[str], typer.Argument(help="Plain words.")],
    limit: Annotated[int, typer.Option(min=1, max=1000, help="The most notes to list.")] = 5,
    project: Annotated[str | None, typer.Option(help="Only this project's notes.")] = None,
    vault: VaultOption = None,
    json: JsonFlag = False,
) -> None:
    """List the notes that fit a query, the best first."""
    hits = recall.search(_selection(vault, _settings()), " ".join(query), limit, project)
    for hit in hits:
        if json:
            print_json(hit)
        else:
            say("\n    ".join([f"{hit.path}: {hit.title}", *filter(None, hit.text.splitlines())]) + "\n")
    if not hits:
        warn("no note matches")


@app.command()
def sync(
    full: Annotated[bool, typer.Option("--full", help="Build the index again from nothing.")] = False,
    vault: VaultOption = None,
    json: JsonFlag = False,
) -> None:
    """Check the index and bring it up to date, and beyin's too if the vault has it."""
    settings = _settings()
    selection = _selection(vault, settings)
    root = selection.root
    Index(selection).sync(full=full)
    _show_status(catalogue.status(selection), json)
    if beyin.is_installed(root) and (outcome := beyin.Beyin(root, settings.memory.python).sync()) != "succeeded":
        warn(f"beyin's sync ended as {outcome}. Run `python beyin.py doctor` in the vault.")


@app.command()
def note(
    path: Annotated[str, typer.Argument(help="Where in the vault. A bare name goes under notes/.")],
    text: Annotated[str | None, typer.Argument(help="The body. Without it, --file or standard input.")] = None,
    file: FileOption = None,
    title: Annotated[str, typer.Option(help="By default, the first heading or the file name.")] = "",
    project: Annotated[str | None, typer.Option(help="By default, the repository that you are in.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Repeat it for several.")] = None,
    supersedes: Annotated[list[str] | None, typer.Option(help="The id or path of a note that this replaces.")] = None,
    visibility: Annotated[Literal["public", "internal", "private"], typer.Option(help="Who may see it.")] = "internal",
    vault: VaultOption = None,
    json: JsonFlag = False,
) -> None:
    """Create a note. An existing file is never overwritten."""
    settings = _settings()
    selection = _selection(vault, settings)
    project = layout.project_name(selection.root, settings.project) if project is None else project
    metadata = {"title": title, "project": project, "tags": tag, "supersedes": supersedes, "visibility": visibility}
    _show_written(writing.create_note(selection, path, _text(text, file), metadata, settings.memory.python), json)


@app.command()
def receipt(
    ref: Annotated[list[str], typer.Option(help="A file of the vault that the work touched. Repeat it for several.")],
    summary: Annotated[str | None, typer.Argument(help="What was done. Without it, --file or standard input.")] = None,
    file: FileOption = None,
    event_id: Annotated[str, typer.Option(help="By default, made from the date and the content.")] = "",
    host: Annotated[str, typer.Option(help="The host that did the work.")] = "",
    vault: VaultOption = None,
    json: JsonFlag = False,
) -> None:
    """File a lasting record of a piece of work."""
    settings = _settings()
    root, python = _selection(vault, settings).root, settings.memory.python
    written = writing.file_receipt(root, _text(summary, file), ref, event_id=event_id, host=host, python=python)
    _show_written(written, json)


@app.command()
def status(vault: VaultOption = None, json: JsonFlag = False) -> None:
    """Show where the vault is, the folders that are recalled, and each hidden note with its reason."""
    _show_status(catalogue.status(_selection(vault, _settings())), json, each_hidden=True)


def _settings() -> Settings:
    return load(Path.cwd(), os.environ)


def _selection(given: Path | None, settings: Settings) -> Selection:
    if not (given or settings.memory.vault):
        raise InputError("\n".join(["no vault is set. Run `touchjudge memory init PATH`.", *settings.problems]))
    return select(layout.vault_root(given or settings.memory.vault), settings.memory)


def _text(given: str | None, file: Path | None) -> str:
    if given not in (None, "-") and file:
        raise InputError("give the text or --file, not both")
    if given not in (None, "-"):
        return str(given)
    if file:
        return read_text(file)
    return read_piped()


def _show_written(written: writing.Written, json: bool) -> None:
    if json:
        print_json(written)
        return
    say(f"Wrote {written.path}" + (", and beyin masked a part of it" if written.redacted else ""))
    if written.hidden:
        say(f"Search will not show it: {written.hidden}")


def _show_status(found: catalogue.Status, json: bool, *, each_hidden: bool = False) -> None:
    if json:
        print_json(found)
        return
    hidden = ", ".join(f"{count:,} {reason}" for reason, count in found.hidden.items())
    say(f"Vault: {found.vault}" + (" (written through its beyin.py)" if found.beyin else ""))
    say(f"Index: {found.index}")
    say(plural(found.notes, "note") + (f", and hidden: {hidden}" if hidden else ""))
    for folder, count in found.folders.items():
        say(f"{count:>8,}  {one_line(folder)}{' (searched, but not recalled)' if folder == 'daily/' else ''}")
    faulty = {problem.path for problem in found.problems}
    for each in found.hidden_notes if each_hidden else ():
        if each.path not in faulty:
            say(f"Hidden: {one_line(each.path)}: {each.reason}")
    for problem in found.problems:
        say(f"Hidden until fixed: {problem.path}: {problem.cause}")
