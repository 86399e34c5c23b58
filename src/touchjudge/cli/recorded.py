"""Recorded findings, as `log` and `why` read them."""

from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from touchjudge.findings import Finding
from touchjudge.store.store import Store
from touchjudge.tuning.access import rows, using


class Recorded(Struct, frozen=True):
    """`record` is the id of the judge's record behind the finding, if there is one."""

    id: int
    at: float
    session: str
    project: str
    finding: Finding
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
        return when | place | msgspec.structs.asdict(self.finding) | {"done": self.done, "record": self.record}


def findings(store: Store, clause: str, *values: object) -> list[Recorded]:
    found = rows(store, f"SELECT id, at, session, project, finding, done, record FROM findings {clause}", *values)
    with using(store):
        return [
            Recorded(id, at, session, project, msgspec.json.decode(finding, type=Finding), done, record)
            for id, at, session, project, finding, done, record in found
        ]
