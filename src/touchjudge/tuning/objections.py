"""A dismissal as a label: it says that the judge's answer behind the finding was wrong."""

from touchjudge.store.store import Store
from touchjudge.tuning.access import using
from touchjudge.tuning.records import read_record, set_label


def label(store: Store, id: str, check: str, record: int | None) -> bool:
    """False if there is nothing to label. Where a question has more than two answers, the true one is not known."""
    question, found = check.partition(".")[2], read_record(store, record) if record else None
    answer = found.answers.get(question) if found else None
    if not (record and answer and answer.type == "noul"):
        return False
    # A rule fires on an uncertain answer too, and then for the chance of a yes.
    set_label(store, record, question, "yes" if answer.probability <= 0.3 else "no")
    with using(store, "written"):
        store.set_fact(f"objection/{id}", [record, question])
    return True


def withdraw(store: Store, id: str) -> None:
    with using(store, "written"):
        if store.path.exists() and (labelled := store.take_fact(f"objection/{id}")):
            store.db.execute("DELETE FROM labels WHERE record = ? AND question = ?", labelled)
