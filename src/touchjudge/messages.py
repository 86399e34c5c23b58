"""How a finding is put to the agent and to the user."""

import json

from touchjudge.detectors import declared
from touchjudge.events import MARK
from touchjudge.findings import Finding

REMINDER = (
    "This is a reminder of a rule that was read from an instruction file. Keep to it. "
    "If it does not apply here, say why and make the call again."
)
SAY_YES = "This needs the user's approval, so the call was refused. Ask in chat. After a yes, make the call again."
CANNOT_ASK = (
    "This needs the user's approval, which cannot be asked for here, so the call was refused. "
    "Ask in chat. The user can let it through by typing `/touchjudge allow` (on Codex, `$touchjudge allow`)."
)


def for_agent(finding: Finding) -> str:
    """Quotes go in as JSON strings, so that they read as data whatever they say."""
    lines = [f"{MARK} {finding.message} (Automatic check {finding.check}, which can be wrong.)", *_source(finding)]
    lines += [f"Quoted evidence: {json.dumps(each.quote, ensure_ascii=False)}" for each in finding.evidence]
    detector = declared().get(finding.check)
    return "\n".join([*lines, detector.advice] if detector and detector.advice else lines)


def for_user(finding: Finding) -> str:
    lines = [f"touchjudge ({finding.check}): {finding.message}", *_source(finding)]
    return "\n".join([*lines, *(f"  > {line}" for each in finding.evidence for line in each.quote.split("\n"))])


def _source(finding: Finding) -> list[str]:
    rule = finding.rule
    if not (rule and rule.place) or (rule.place in finding.message and rule.text in finding.message):
        return []
    return [f"The rule, quoted from {rule.place}: {json.dumps(rule.text, ensure_ascii=False)}"]
