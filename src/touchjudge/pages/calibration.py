"""`report --html`: a calibration curve and a threshold sweep for each judge and question that has labels."""

from collections.abc import Sequence
from pathlib import Path

from touchjudge.judge.calibration import UNTUNED, Calibration
from touchjudge.pages.page import write_page
from touchjudge.tuning.figures import Figures, wilson


def write_calibration_page(path: Path, measured: Sequence[Figures], calibration: Calibration) -> None:
    fits = [calibration.fit(each.judge, each.question) for each in measured]
    rows = [(figures, None if fit is UNTUNED else fit) for figures, fit in zip(measured, fits, strict=True)]
    labelled, waiting = [row for row in rows if row[0].labels], [row for row in rows if not row[0].labels]
    write_page(path, "calibration.html", labelled=labelled, waiting=waiting, wilson=wilson)
