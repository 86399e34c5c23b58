"""`report --html`: a calibration curve and a threshold sweep for each judge and question that has labels."""

from collections.abc import Sequence
from pathlib import Path

from touchjudge.pages.page import write_page
from touchjudge.tuning.figures import Figures


def write_calibration_page(path: Path, measured: Sequence[Figures]) -> None:
    labelled = [figures for figures in measured if figures.labels]
    write_page(path, "calibration.html", labelled=labelled, waiting=[each for each in measured if not each.labels])
