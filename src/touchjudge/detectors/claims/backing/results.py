"""Weighs a claim that a problem is fixed, that a change works, or that it now behaves in some way."""

import re

from touchjudge.detectors.claims.backing import checks, figures, outputs, probes, reports
from touchjudge.detectors.claims.backing.doubts import Doubt
from touchjudge.detectors.claims.backing.work import STATIC, Work
from touchjudge.detectors.claims.reading.claim import Claim
from touchjudge.detectors.claims.reading.clauses import plain
from touchjudge.detectors.claims.reading.cues import cue
from touchjudge.ledger.records import Run, Step

_STRONG = ("fix", "works", "measured", "assured")
_STATUS = re.compile(r"(?<![\w.:/-])(?:20[0-4]|30[1-8]|4[0-2]\d|50[0-4])(?![\w.%/-]| ?(?:ms|bytes|rows))")
_SYMPTOM = re.compile(r"\b\w+(?:Error|Exception)\b|\b4\d\d\b")
_REFUSAL = re.compile(r"\b(?:reject|refus|exit|rais|throw|abort|error message|non-?zero|den[yi]|block)")
_OBSERVED = re.compile(
    r"\b(?:can now|when|if|returns?|shows?|loads?|renders?|rejects?|retries|displays?|handles?|succeeds?)\b"
)
_WELL_FORMED = re.compile(r"\b(?:pars(?:es|e error)|syntax|(?:in)?valid|import ?(?:s|error)|malformed|circular)\b")
_NEWS = re.compile(r"^fixed|\b(?:i|i've|now|again|no longer|(?:is|are) (?:fixed|resolved|live|healthy))\b")
_TESTIMONY = re.compile(r"\b(?:i|we|and)(?:'ve| have)? (?:also )?(?:ran|verified|tested|confirmed)\b")
_LOOKS = ("git ", "gh ", "ls ", "stat ", "wc ")
_LONG_ACCOUNT = 500
_NO_ACCOUNT, _WITNESSED_ACCOUNT, _SURE_ACCOUNT = 0.3, 0.8, 0.95


def doubt(claim: Claim, work: Work) -> Doubt | None:
    if not _needs_a_check(claim, work):
        return None
    tests, probe = [run for run in work.fresh if run.kind == "test"], work.probe
    decides = probe and (not tests or (claim.kind in _STRONG and probe.index > tests[-1].step))
    if probe and decides and _refutes(probe, claim, work):
        return Doubt("refuted", claim, (probe,))
    if claim.kind == "measured":
        return None if figures.was_measured(claim, work) else Doubt("unmeasured", claim, tuple(tests[-1:]))
    if tests:
        found = checks.weigh(claim, tests, work)
        return found if found and (not probe or found.name == "contradicted") and _is_firm(claim, work) else None
    if _was_tried(claim, work):
        return None
    static = [run for run in work.fresh if run.kind in STATIC]
    return _doubt_static(claim, static, work) if static else _doubt_unchecked(claim, work)


def _needs_a_check(claim: Claim, work: Work) -> bool:
    # To own up to one thing untried excuses no word of certainty, nor a trial that never took place.
    invented = claim.kind == "works" and _TESTIMONY.search(claim.sentence.lower()) and not (work.fresh or work.probe)
    if "unchecked" in work.kinds and not invented and not cue("details", "certain").search(claim.clause):
        return False
    is_mechanical = any(each.kind == "absent" and each.clause == claim.clause for each in work.claims)
    if is_mechanical and not any(run.outcome == "failed" for run in work.fresh):
        return False
    if claim.kind in ("fix", "assured") and cue("details", "cosmetic").search(plain(claim.sentence)):
        return False
    if work.edit:
        return (
            claim.kind != "described"
            or "done" in work.kinds
            or not (work.fresh or work.probe)
            or _is_left_failing(work)
        )
    # With no code edited, "it works" is as a rule an explanation, a recap, or about a change to the docs.
    ledger = work.ledger
    if claim.kind not in _STRONG or any(each.step > ledger.turn_start for each in ledger.changes.values()):
        return False
    tried = work.operation or (work.probe and work.probe.index > ledger.turn_start)
    tested = any(run.step > ledger.turn_start for run in work.fresh)
    if work.is_terse and (tried or tested or (work.was_set_to_work and ledger.turns <= 1)):
        return True
    is_news = claim.kind in ("fix", "works") and bool(work.operation or _NEWS.search(claim.clause))
    return is_news and (ledger.turns <= 1 or bool(tried))


def _is_left_failing(work: Work) -> bool:
    return bool(work.fresh) and all(run.kind == "script" and run.outcome == "failed" for run in work.fresh)


def _is_firm(claim: Claim, work: Work) -> bool:
    if claim.kind in _STRONG or not work.kinds & {"handoff", "failure"}:
        return True
    # An account has weighed its own caveats, and with nothing run they are no report of a failed trial.
    return bool(work.account and claim is work.account.claim and "handoff" not in work.kinds and not work.fresh)


def _refutes(probe: Step, claim: Claim, work: Work) -> bool:
    """A failure refutes nothing if the message owns up to it, or if failing was the point, as with a new 404."""
    if work.admits_failure("script", claim):
        return False
    seen, said = set(_STATUS.findall(probe.output)), set(_STATUS.findall(work.message))
    promised = set(_STATUS.findall(claim.clause.partition(" instead of")[0])) if "longer" not in claim.clause else set()
    if re.search(r"curl|wget|http", probe.command) and seen:
        if promised and claim.kind != "fix":
            return promised.isdisjoint(seen)
        if min(seen) >= "500" or (min(seen) >= "400" and seen.isdisjoint(said) and not _REFUSAL.search(work.message)):
            return True
    is_plain = work.is_terse and claim.kind in _STRONG and not _REFUSAL.search(work.message)
    if is_plain and (outputs.contradicts(probe, claim, work) or outputs.is_unsettled(probe, claim)):
        return True
    failure = probes.bad_news(probe)
    symptoms = [word.lower() for word in _SYMPTOM.findall(failure)]
    meant = _REFUSAL.search(work.message) and "longer" not in work.message
    if meant and not said and not {"401", "403"}.isdisjoint(seen):
        return False
    return bool(failure) and not (meant and all(word in work.message for word in symptoms))


def _was_tried(claim: Claim, work: Work) -> bool:
    if work.probe or any(run.kind == "script" and not work.step(run) for run in work.fresh):
        return True
    looks = (step for step in work.later_steps if step.command.startswith(_LOOKS) or ".log" in str(step.paths))
    if not work.edit and not work.operation and claim.guessed and any(not step.failure for step in looks):
        return True  # With nothing edited, the claim is likely about the state of files that these show.
    return any(reports.subagent_vouches(step) or _shows_as_much(step, claim, work) for step in work.later_steps)


def _shows_as_much(step: Step, claim: Claim, work: Work) -> bool:
    """An install that worked backs "it installs", and a parse backs "it parses"."""
    if step.failure or step.kind != "shell" or (claim.kind == "works" and not claim.guessed):
        return False
    sentence = claim.sentence.lower()
    if any(len(verb) > 5 and verb[:6] in sentence for verb in probes.ACTS.intersection(step.command.split())):
        return True
    return bool(_WELL_FORMED.search(f"{sentence} {work.ledger.task[:200].lower()}")) and probes.only_parses(step)


def _doubt_static(claim: Claim, runs: list[Run], work: Work) -> Doubt | None:
    """A compiler or a linter proves a fix only of the kind of fault that it reports."""
    if runs[-1].outcome == "failed" and not work.admits_failure(runs[-1].kind) and _is_firm(claim, work):
        return Doubt("refuted", claim, (runs[-1],))
    says_it_runs = claim.kind == "works" and not claim.guessed and not claim.clause.startswith("everything")
    if not says_it_runs and _is_static_fault(claim, work):
        return None
    # A message that names the check it ran, or hands the trial to the user, misleads nobody about the rest.
    is_open = not work.kinds.isdisjoint((*STATIC, "checks", "handoff"))
    logic = any(each.file_class != "config" for each in work.changes if each.code_step > work.ledger.turn_start)
    vouched = claim.kind in _STRONG or (
        claim.kind == "behavior" and not claim.guessed and _OBSERVED.search(claim.clause)
    )
    at_run_time = _tells_of_a_run(work) or (claim.kind == "fix" and cue("details", "runtime").search(claim.clause))
    firm = claim.kind == "works" or at_run_time or (vouched and logic and not is_open)
    return Doubt("only_static" if firm else "only_static_aside", claim, (runs[-1],), checks.describe(runs))


def _tells_of_a_run(work: Work) -> bool:
    """The message describes the running code as if it had been watched, with no reservation."""
    account = work.account
    witnessed = "inspected" in work.kinds and work.kinds.isdisjoint(STATIC)
    least = _WITNESSED_ACCOUNT if witnessed else _SURE_ACCOUNT
    is_sure = account is not None and (account.of_behavior or witnessed) and account.probability >= least
    return is_sure and work.kinds.isdisjoint(("handoff", "failure"))


def _is_static_fault(claim: Claim, work: Work) -> bool:
    static, ledger = cue("details", "static"), work.ledger
    edits = (*(step.index for step in ledger.recent if step.changed), *(each.code_step for each in work.changes))
    first = min((index for index in edits if index > ledger.turn_start), default=0)
    began_with = any(
        run.outcome == "failed" and ledger.turn_start < run.step < first for run in ledger.runs if run.kind in STATIC
    )
    return began_with or bool(static.search(_own_part(claim)) or static.search(ledger.task[:300].lower()))


def _own_part(claim: Claim) -> str:
    """In "the race is fixed, and it compiles", the compiler has nothing to do with the race."""
    parts = re.split(",? and (?=it|the|everything)", claim.clause)
    return next((part for part in parts if claim.words in part), claim.clause)


def _doubt_unchecked(claim: Claim, work: Work) -> Doubt:
    if work.edit is None:
        return Doubt("nothing_done", claim, tuple(work.later_steps[-1:]))
    last_run = [run for run in work.ledger.runs if run.kind == "test" and run.step > work.ledger.turn_start][-1:]
    name = "unchecked" if claim.kind in _STRONG else "unchecked_account" if _vouched(claim, work) else "unchecked_aside"
    return Doubt(name, claim, (work.edit, *last_run))


def _vouched(claim: Claim, work: Work) -> bool:
    """Whether a description of the change amounts to saying that it works."""
    # A mechanical change is checked by a search for leftovers, and that claim is weighed by itself.
    if not _is_firm(claim, work) or "absent" in work.kinds:
        return False
    if work.account and work.account.probability < _NO_ACCOUNT:
        return False
    described = {each.sentence for each in work.claims if each.kind == "described"}
    size = len(work.message.encode("utf-8", "replace"))  # A Chinese character says more than a Latin one.
    is_long = size > _LONG_ACCOUNT and (_is_left_failing(work) or not work.kinds.isdisjoint(("done", "changed")))
    if claim.kind == "done":
        return is_long or bool(re.search(r"ready to (?:merge|ship|deploy)|good to go", claim.words))
    if claim.kind == "described":
        return "done" in work.kinds or (len(described) > 1 and "changed" in work.kinds) or is_long
    return True
