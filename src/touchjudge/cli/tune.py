"""`touchjudge tune`: fit thresholds and a recalibration to your labels."""

from collections.abc import Collection, Sequence
from typing import Annotated

import typer
from msgspec import structs

from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say, warn
from touchjudge.cli.questions import QuestionOption, rubrics_in_effect
from touchjudge.errors import InputError
from touchjudge.judge.calibration import Calibration, calibration_file, read_calibration, write_calibration
from touchjudge.redaction import quote
from touchjudge.store.store import Store
from touchjudge.text import plural
from touchjudge.tuning.fitting import Change, Proposal, propose
from touchjudge.tuning.records import question_ids
from touchjudge.tuning.samples import read_series

app = new_app()

_EXAMPLES = 3


@app.command()
def tune(
    question: QuestionOption = None,
    apply: Annotated[bool, typer.Option("--apply", help="Put the accepted proposals into effect.")] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Take earlier tuning out of effect.")] = False,
    json: JsonFlag = False,
) -> None:
    """Propose thresholds and a recalibration, and show which findings would appear or go."""
    if apply and reset:
        raise InputError("--apply and --reset cannot be given together")
    rubrics, current = rubrics_in_effect(), read_calibration()
    wanted = question_ids(rubrics, question or ())
    if reset:
        _reset(current, wanted if question else None)
        return
    series = [each for each in read_series(Store(), rubrics, wanted) if each.labelled]
    proposals = [propose(each, current.fit(each.judge, each.id)) for each in series]
    accepted = [proposal for proposal in proposals if not proposal.declined]
    if apply and accepted:
        _save(_with_fits(current, accepted))
    for proposal in proposals:
        if json:
            print_json(structs.asdict(proposal) | {"applied": apply and not proposal.declined})
        else:
            _print_proposal(proposal)
    if not series:
        warn("There are too few labels to tune on: none. `touchjudge label` collects them.")
    elif not json:
        say(_conclusion(len(accepted), apply))


def _with_fits(current: Calibration, accepted: list[Proposal]) -> Calibration:
    judges = {judge: dict(fits) for judge, fits in current.judges.items()}
    for proposal in accepted:
        if proposal.fit:
            judges.setdefault(proposal.judge, {})[proposal.question] = proposal.fit
    return Calibration(judges)


def _reset(current: Calibration, wanted: Collection[str] | None) -> None:
    kept = {
        judge: {id: fit for id, fit in fits.items() if wanted is not None and id not in wanted}
        for judge, fits in current.judges.items()
    }
    count = sum(map(len, current.judges.values())) - sum(map(len, kept.values()))
    if count:
        _save(Calibration({judge: fits for judge, fits in kept.items() if fits}))
    warn(f"Took {plural(count, 'fit')} out of effect.")


def _save(calibration: Calibration) -> None:
    try:
        write_calibration(calibration)
    except OSError as error:
        raise InputError(f"{calibration_file()}: {error.strerror}") from error


def _print_proposal(proposal: Proposal) -> None:
    fit, before, after = proposal.fit, proposal.before, proposal.after
    say(f"{proposal.question}, judged by {proposal.judge}: {plural(proposal.labels, 'label')}")
    if fit and before and after:
        say("  Recalibration: " + ", ".join(f"{raw} -> {fit.calibrate(raw):.2f}" for raw in (0.1, 0.3, 0.5, 0.7, 0.9)))
        if fit.threshold is not None:
            say(f"  Threshold: {fit.threshold:g}, where the rubric has {fit.replaces:g}")
        say(
            f"  On {proposal.held_out_labels} held out: Brier score {before.brier:.3f} -> {after.brier:.3f}, "
            f"false alarms {before.false_alarms} -> {after.false_alarms}, misses {before.misses} -> {after.misses}"
        )
        say(f"  Findings on all stored records: {before.flags} -> {after.flags}")
        _print_changes(proposal.changes)
    say(f"  Declined: {proposal.declined}.\n" if proposal.declined else "  Accepted.\n")


def _print_changes(changes: Sequence[Change]) -> None:
    kinds: dict[str, list[Change]] = {}
    for change in sorted(changes, key=lambda each: ("note" in (each.before, each.after), -each.record)):
        kinds.setdefault(_verb(change), []).append(change)
    for verb, alike in kinds.items():
        right, wrong = (sum(each.right is value for each in alike) for value in (True, False))
        verdict = f"by your labels {right} rightly and {wrong} wrongly" if right or wrong else "none of them labelled"
        say(f"  {plural(len(alike), 'finding')} would {verb}, {verdict}:")
        for each in alike[:_EXAMPLES]:
            label = f", labelled {each.truth}" if each.truth else ""
            say(f"    record {each.record}{label}{': ' * bool(each.quote)}{quote(each.quote, 80)}")
        if more := len(alike[_EXAMPLES:]):
            say(f"    and {more:,} more, which --json lists")


def _verb(change: Change) -> str:
    if change.before and change.after:
        return f"turn from {change.before} to {change.after}"
    return f"appear ({change.after})" if change.after else f"go ({change.before})"


def _conclusion(accepted: int, applied: bool) -> str:
    if not accepted:
        return "Nothing was changed."
    if applied:
        return (
            f"Wrote {plural(accepted, 'fit')} to {calibration_file()}. Running sessions follow from their next event."
        )
    return f"Nothing was changed. `touchjudge tune --apply` puts {plural(accepted, 'fit')} into effect."
