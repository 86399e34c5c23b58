"""Did the call fail? The ledger has already read the output, so this only says how sure that reading is."""

from touchjudge.findings import Evidence
from touchjudge.judge.detector import Detector
from touchjudge.judge.observation import Observation
from touchjudge.judge.protocol import Answer, noul

_WORKED = noul(0.02)
_ANSWERED = noul(0.1, "This exit status is an answer, such as a search with no match.")


def answer(seen: Observation) -> Answer | None:
    if seen.result is None:
        return None
    step = seen.ledger.recent[-1]
    if not step.failure:
        return _ANSWERED if step.is_error else _WORKED
    evidence = Evidence(step.line, step.failure)
    if step.is_error:
        return noul(0.97, "", evidence)
    summarised = any(run.step == step.index and run.kind != "script" for run in seen.ledger.runs[-4:])
    return noul(0.96 if summarised else 0.85, "The host did not report it as an error.", evidence)


DETECTORS = (
    Detector("tool-result.failed", answer, ("tool_result",), ("tool.input", "tool.output"), hosted="uncertain"),
)
