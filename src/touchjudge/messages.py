"""How a finding is put to the agent and to the user."""

import json

from touchjudge.detectors import declared
from touchjudge.events import MARK
from touchjudge.findings import Finding


def for_agent(finding: Finding) -> str:
    """Quotes go in as JSON strings, so that they read as data whatever they say."""
    lines = [f"{MARK} {finding.message} (Automatic check {finding.check}, which can be wrong.)"]
    lines += [f"Quoted evidence: {json.dumps(each.quote, ensure_ascii=False)}" for each in finding.evidence]
    detector = declared().get(finding.check)
    return "\n".join([*lines, detector.advice] if detector and detector.advice else lines)


def for_user(finding: Finding) -> str:
    lines = [f"touchjudge ({finding.check}): {finding.message}"]
    return "\n".join([*lines, *(f"  > {each.quote}" for each in finding.evidence)])
