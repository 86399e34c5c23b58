"""The findings that live sessions recorded."""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from touchjudge.events import Session
from touchjudge.ledger.story import Explained
from touchjudge.store.store import Store
from touchjudge.text import printable
from touchjudge.tuning.access import rows, using


class Recorded(Struct, frozen=True):
    """`record` is the id of the judge's record behind the finding, if there is one."""

    id: int
    at: float
    session: str
    project: str
    finding: Explained
    done: str
    record: int | None

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.at).astimezone()

    def fields(self) -> dict[str, Any]:
        host, _, rest = self.session.partition("/")
        session, _, agent = rest.rpartition("/")
        place = {"host": host, "session": session, "agent": agent, "project": self.project}
        when = {"id": self.id, "time": self.time.isoformat(timespec="seconds")}
        more = {"finding_id": self.finding.id, "done": self.done, "record": self.record}
        return when | place | msgspec.structs.asdict(self.finding) | when | more


def findings(store: Store, clause: str, *values: object) -> list[Recorded]:
    found = rows(store, f"SELECT id, at, session, project, finding, done, record FROM findings {clause}", *values)
    with using(store):
        return [
            Recorded(id, at, session, project, msgspec.json.decode(finding, type=Explained), done, record)
            for id, at, session, project, finding, done, record in found
        ]


def named(store: Store, id: str) -> Recorded | None:
    """By its number in the log, or by its own id."""
    is_number = id.isascii() and id.isdigit() and len(id) < 19
    clause = "WHERE id = ?" if is_number else "WHERE json_extract(finding, '$.id') = ? ORDER BY id DESC LIMIT 1"
    return next(iter(findings(store, clause, int(id) if is_number else printable(id))), None)


def of_session(store: Store, session: Session) -> list[Recorded]:
    """Those above a note, its subagents' too, oldest first."""
    start = f"{session.host}/{session.id}/"
    return findings(
        store, "WHERE session >= ?1 AND session < ?2 AND action != 'note' ORDER BY id", start, f"{start[:-1]}0"
    )
