"""`touchjudge audit`"""

import os
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from touchjudge import dismissals
from touchjudge.auditing.batch import Batch, Options
from touchjudge.auditing.progress import ProgressBar
from touchjudge.auditing.report import SessionReport, flagged, with_findings
from touchjudge.cli import formats
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, console, print_json, warn
from touchjudge.errors import InputError
from touchjudge.findings import Action, severity
from touchjudge.hosts import discovery
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.paths import project_root
from touchjudge.text import plural

app = new_app()


@app.command()
def audit(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="PATH", help="Files, folders, or - for stdin. With none, your hosts' own sessions."),
    ] = None,
    as_json: JsonFlag = False,
    format: formats.FormatOption = "text",
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write the report as one page that works offline.")
    ] = None,
    fail_on: Annotated[
        Action | None, Option(case_sensitive=False, help="Exit 1 if a finding is at least this severe.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Show every finding in full.")] = False,
    top: Annotated[int | None, Option(min=0, metavar="N", help="How many of the worst to show. Default: 5.")] = None,
    check: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this check or rubric, and all of its findings.")
    ] = None,
    update_baseline: Annotated[
        bool, Option("--update-baseline", help=f"Dismiss every finding, in this project's {dismissals.BASELINE}.")
    ] = False,
    constraint: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A rule for the agent, as a sentence. Repeat it for more.")
    ] = None,
    since: Annotated[str, Option(metavar="WHEN", help="Only sessions active since then: 12h, 7d or a date.")] = "",
    project: Annotated[Path | None, Option(metavar="FOLDER", help="Only sessions that ran in this project.")] = None,
    checkpoints: Annotated[
        bool, Option("--checkpoints", help="Read the sessions that Entire keeps in this repository's refs.")
    ] = False,
    base: Annotated[str, Option(metavar="REF", help="With --checkpoints: only those of the commits after REF.")] = "",
    compare: Annotated[
        tuple[str, str] | None, Option(metavar="A B", help="Set the sessions under two paths side by side.")
    ] = None,
    jobs: Annotated[int | None, Option("--jobs", "-j", min=1, help="Processes to use. Default: one a core.")] = None,
    scheduler: Annotated[str, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")] = "",
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write the cache.")] = False,
    record: Annotated[bool, Option("--record", help="Keep the answers, for label, report and replay.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Accept a hosted judge's cost estimate.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print what a hosted judge would get, and send nothing.")
    ] = False,
) -> None:
    """Find what went wrong in past sessions."""
    as_json = as_json or format == "json"
    if compare and paths:
        raise InputError("--compare takes its two paths and no others")
    if base and not checkpoints:
        raise InputError("--base needs --checkpoints")
    if checkpoints and (compare or paths):
        raise InputError("--checkpoints reads the current repository, and takes no paths")
    if scheduler and (record or checkpoints or "-" in (paths or compare or ())):
        raise InputError("--scheduler cannot be used with --record, --checkpoints or stdin, which are local")
    if html:
        from touchjudge.pages.page import check_page

        check_page(html)
    checks = _checks(check or ())
    start = discovery.moment(since) if since else None
    options = Options(tuple(constraint or ()), start, project, jobs, scheduler, not (no_cache or dry_run), record)
    with Batch(options) as batch:
        groups = [batch.add([path]) for path in compare or paths or ()]
        if checkpoints:
            batch.add_checkpoints(Path.cwd(), base)
        elif not groups:
            batch.add_own()
        for problem in batch.settings.problems():
            warn(problem)
        if dry_run:
            _print_requests(batch)
        elif batch.hosted:
            _confirm_cost(batch, yes)
        with closing(ProgressBar("Auditing", batch.jobs)) as bar:
            reports = [] if dry_run else batch.run(bar.advance)
    searched = [f"the checkpoints{f' of the commits after {base}' * bool(base)}"] if checkpoints else None
    _tell_gaps(batch, reports, searched or compare or paths, bool(base))
    reports = [_only(report, checks) for report in reports]
    if update_baseline:
        _update_baseline(reports)
    sides = [[_only(each, checks) for path in group if (each := batch.reports[path])] for group in groups]
    if html and reports:
        from touchjudge.pages.audit import write_audit_page

        given = {"since": [since], "project": [str(project or "")], "check": check, "constraint": constraint}
        chosen = [f"--{name} {value}" for name, values in given.items() for value in values or () if value]
        unread = [each.message for each in batch.unread]
        named = list(zip(compare, sides, strict=True)) if compare else []
        write_audit_page(html, reports, scope=[*(compare or paths or ()), *chosen], unread=unread, groups=named)
        warn(f"wrote {html}")
    if compare and reports:
        _print_comparison(compare, sides, as_json)
    elif format != "text" and not (as_json or dry_run):
        formats.show(format, "audit", [(report.path, each) for report in reports for each in flagged(report)])
    elif reports and (as_json or not html):
        most = top if top is not None else None if everything or checks else 5
        _print_reports(reports, as_json, most, notes=bool(checks) and not any(map(flagged, reports)))
    if any(not unread.foreign for unread in batch.unread):
        raise typer.Exit(2)
    if (
        not update_baseline
        and fail_on
        and any(severity(each.action) >= severity(fail_on) for report in reports for each in report.findings)
    ):
        raise typer.Exit(1)


def _checks(names: Sequence[str]) -> set[str]:
    """The ids that hold one of the names."""
    if not names:
        return set()
    from touchjudge.checks.conduct import supervision

    known = {f"{rubric.name}.{question}" for rubric in load_rubrics().by_name.values() for question in rubric.questions}
    known |= {supervision.CHECK}
    meant = {name: {id for id in known if name.lower() in id} for name in names}
    if unknown := [name for name, ids in meant.items() if not ids]:
        raise InputError(f"no check is named {unknown[0]!r}. `touchjudge rubrics` lists them.")
    return set().union(*meant.values())


def _only(report: SessionReport, checks: set[str]) -> SessionReport:
    kept = tuple(each for each in report.findings if not checks or each.check in checks)
    return with_findings(report, kept)


def _update_baseline(reports: list[SessionReport]) -> None:
    file = project_root(Path.cwd()) / dismissals.BASELINE
    added = [dismissals.Dismissal(each.id, reason=f"known {each.check}") for one in reports for each in flagged(one)]
    dismissals.change(file, added)
    warn(f"added {plural(len(added), 'finding')} to {file}")


def _print_requests(batch: Batch) -> None:
    if not batch.hosted:
        warn("No hosted judge is set for these sessions, so an audit sends nothing.")
        return
    count, cost = 0, 0.0
    for audited in batch.preview(keep_requests=True):
        count, cost = count + audited.request_count, cost + audited.cost_usd
        for request in audited.requests:
            print_json(request)
    warn(f"{_estimate(batch, count, cost)} Nothing was sent.")


def _confirm_cost(batch: Batch, yes: bool) -> None:
    with closing(ProgressBar("Estimating", batch.hosted)) as bar:
        previews = list(batch.preview(bar.advance))
    count = sum(audited.request_count for audited in previews)
    warn(_estimate(batch, count, sum(audited.cost_usd for audited in previews)))
    if yes or not count:
        return
    if not (sys.stdin.isatty() and typer.confirm("Go ahead?", err=True)):
        raise InputError("Nothing was sent. Pass --yes to accept, or --dry-run to see the requests.")


def _estimate(batch: Batch, count: int, cost: float) -> str:
    judge = " and the ".join(sorted({job.settings.judge.backend for job in batch.hosted}))
    price = f"for about ${cost:.4f}" if cost or not count else "at a price that is not known"
    return f"This audit sends {plural(count, 'request')} with masked excerpts to the {judge} judge, {price}."


def _tell_gaps(
    batch: Batch, reports: list[SessionReport], named: tuple[str, str] | list[str] | None, narrowed: bool
) -> None:
    for problem in batch.settings.more_problems:
        warn(problem)
    for unread in batch.unread:
        warn(unread.message)
    if batch.unread:
        warn(f"{plural(len(batch.unread), 'input')} left out, as named above")
    for report in reports:
        if report.skipped_lines:
            warn(f"{report.path}: skipped {plural(report.skipped_lines, 'broken line')}")
        for error in report.errors:
            warn(f"{report.path}: could not check: {error}")
    if batch.reports:
        return
    filtered = batch.options.since is not None or batch.options.project is not None
    if named and batch.unread and not filtered:
        raise typer.Exit(2)
    places = named or dict.fromkeys(str(folder) for folder, _ in discovery.places(os.environ))
    message = "\n  ".join([f"No sessions {'match' if filtered else 'found'}. Looked in:", *places])
    if named and not (filtered or narrowed):
        raise InputError(message)
    warn(message)


def _print_reports(reports: list[SessionReport], as_json: bool, top: int | None, *, notes: bool) -> None:
    if as_json:
        for report in reports:
            print_json(report)
        return
    from touchjudge.auditing.view import show_audit

    show_audit(console(), reports, top, notes=notes)


def _print_comparison(names: tuple[str, str], groups: list[list[SessionReport]], as_json: bool) -> None:
    from touchjudge.auditing.compare import compare
    from touchjudge.auditing.comparison_view import show_comparison

    for name, group in zip(names, groups, strict=True):
        if not group:
            raise InputError(f"{name}: no sessions to compare")
    if as_json:
        for comparison in compare(*groups):
            print_json(comparison)
    else:
        show_comparison(console(), names, compare(*groups))
