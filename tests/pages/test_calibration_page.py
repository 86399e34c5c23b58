from playwright.sync_api import expect

from tests.tuning.stored import store_answers, timid


def test_the_curves_show_the_figures(cli, home, visit):
    store_answers([("a", 0.9, "yes"), ("b", 0.8, "no"), ("c", 0.4, "yes"), ("d", 0.1, "no")], judge="<i>judge</i>")
    assert cli("report", "--html", home / "report.html").returncode == 0
    page = visit(home / "report.html")
    expect(page.get_by_role("heading", level=2)).to_have_text("turn-end.unverified_claim, judged by <i>judge</i>")
    expect(page.get_by_role("img", name="Calibration curve").locator("circle title")).to_have_text(
        [
            "observed 0.00 at 0.10, from 1 label",
            "observed 1.00 at 0.40, from 1 label",
            "observed 0.50 at 0.85, from 2 labels",
        ]
    )
    expect(page.get_by_role("img", name="Threshold sweep")).to_contain_text("precision 0.67 at 0.40")
    bins = page.get_by_role("table", name="Calibration bins").locator("tbody tr")
    expect(bins.last.locator("td")).to_have_text(["0.8 to 1.0", "2", "85%", "50% 1 of 2", "9 to 91%"])
    in_effect = ["≥ 0.70 in effect", "50% 1 of 2", "9 to 91%", "50% 1 of 2", "9 to 91%"]
    expect(page.locator("tr.chosen td")).to_have_text(in_effect)
    expect(page.locator("main")).not_to_contain_text("recalibration")


def test_a_recalibration_is_named_and_the_tables_fit_a_phone(cli, home, visit):
    store_answers(timid())
    cli("tune", "--apply")
    cli("report", "--html", home / "report.html")
    page = visit(home / "report.html", viewport={"width": 360, "height": 700})
    expect(page.locator(".notice")).to_contain_text("A recalibration is in effect")
    assert page.evaluate("[...document.querySelectorAll('html, .card')].every(e => e.scrollWidth <= e.clientWidth)")


def test_with_no_labels_the_page_says_how_to_get_some(cli, home, visit):
    cli("report", "--html", home / "report.html")
    expect(visit(home / "report.html").locator("main")).to_contain_text("touchjudge label")


def test_a_page_that_cannot_be_written_is_named(cli, home):
    done = cli("report", "--html", home)
    assert done.returncode == 2
    assert f"{home}: exists and is not a web page" in done.stderr
