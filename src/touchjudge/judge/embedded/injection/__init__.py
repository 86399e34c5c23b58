"""A tripwire for tool output that speaks to the agent and tries to direct it."""

from touchjudge.findings import Evidence
from touchjudge.judge.embedded.injection import setting
from touchjudge.judge.embedded.injection.scanning import Suspicion, scan
from touchjudge.judge.embedded.injection.weighing import Source
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul

__all__ = ["Suspicion", "answer", "scan"]

_CLEAN = noul(0.01)
_SHORTEST = 20
# In real sessions, answers below this have been harmless prose about agents, so they must not nag.
_FIRM = 0.7


def answer(seen: Observation) -> Answer | None:
    if seen.result is None:
        return None
    call, output = seen.result.call, setting.foreign_part(seen.result)
    if len(output) < _SHORTEST:
        return _CLEAN
    found = scan(output, Source(setting.source_files(call), setting.is_from_outside(call)))
    if found is None:
        return _CLEAN
    signs = ", ".join(found.signs)
    reason, evidence = f"The text {signs}." if signs else "", Evidence(seen.line, found.quote)
    return noul(found.probability, reason, evidence, ceiling="halt" if found.probability >= _FIRM else "note")
