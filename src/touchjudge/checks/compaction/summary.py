"""Around the summary: what it should hold, and where a copy goes."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from touchjudge import paths
from touchjudge.checks.protocol import Context
from touchjudge.effects import Entry, Spool
from touchjudge.events import AfterCompaction
from touchjudge.redaction import redact

LOG_KIND = "compaction"
LOG_LENGTH = 2000
FOCUS = (
    "In the summary, say why each choice was made. Mark each result as checked or only assumed. "
    "Keep the user's rules word for word. End with a Sources list of the files that the work rests on."
)


def instructions(context: Context) -> str:
    return f"{FOCUS}\n{context.settings.compaction.instructions}".strip()


def log_entry(context: Context, event: str, **details: object) -> Iterator[Entry]:
    settings = context.settings.compaction
    if settings.log:
        about = {"event": event, "host": context.session.host, "session": context.session.id, "gate": settings.gate}
        yield Entry(LOG_KIND, about | details, LOG_LENGTH)


def spool_folder(context: Context) -> Path:
    """A dot folder, which recall never reads. A project that is kept out of the vault is kept out here too."""
    memory = context.settings.memory
    vault = Path(memory.vault).expanduser()
    apart = memory.mode == "off" or paths.is_under(context.settings.project, memory.silent_projects)
    if apart or not memory.vault or not vault.is_dir():
        return paths.state_folder() / "compaction"
    return vault_spool(vault)


def vault_spool(vault: Path) -> Path:
    return vault / (".pi" if (vault / "beyin.py").exists() else ".touchjudge") / "compaction"


def keep_from_git(folder: Path) -> Iterator[Spool]:
    """Many vaults are committed and pushed with nobody looking."""
    if not (folder / ".gitignore").exists():
        yield Spool(str(folder / ".gitignore"), "*\n")


def spool(done: AfterCompaction, tokens: int | None, context: Context) -> Spool:
    now = datetime.now(UTC)
    stem = f"{now:%Y-%m-%dT%H-%M-%SZ}-{re.sub(r'[^A-Za-z0-9]', '', context.session.id)[:8]}"
    names = (spool_folder(context) / f"{stem}{f'-{n}' if n > 1 else ''}.md" for n in count(1))
    quoted = {
        "session": context.session.id,
        "project": Path(context.settings.project).name,
        "model": context.ledger.model,
    }
    lines = [
        "kind: compaction-spool",
        "derived: true",
        *(f"{key}: {json.dumps(value)}" for key, value in quoted.items()),
        f"reason: {done.trigger}",
        f"tokens_before: {json.dumps(tokens)}",
        f"created: {now:%Y-%m-%dT%H:%M:%SZ}",
    ]
    text = "\n".join(("---", *lines, "---", "", redact(done.summary).strip(), ""))
    return Spool(str(next(path for path in names if not path.exists())), text)
