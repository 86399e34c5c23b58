import json

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from tests.judge.server import MODEL, DecisionServer
from tests.judge.sessions import engine
from tests.steps import call
from tests.tuning.stored import CLAIM, store_answers
from touchjudge.events import ToolResult
from touchjudge.judge.rubrics import load_rubrics, user_folder
from touchjudge.store.store import Store
from touchjudge.tuning import exports
from touchjudge.tuning.cases import read_cases
from touchjudge.tuning.records import read_records, set_label

ROWS = [("Sure", 0.95, "yes"), ("Likely", 0.75, "no"), ("Unlikely", 0.1, None)]


def lines(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def stricter(folder):
    rubric = msgspec.to_builtins(load_rubrics().by_name["turn-end"])
    rubric["rules"] = [{"question": "unverified_claim", "when": {"at_least": 0.9}, "then": "warn"}]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "turn-end.json").write_text(json.dumps(rubric))
    return folder / "turn-end.json"


def test_a_draft_or_an_edited_rubric_is_replayed_with_no_model_call(cli, configure, project):
    store_answers(ROWS)
    with DecisionServer() as server:
        configure(server.config(strategy="hosted"))
        assert lines(cli("replay", "--json")) == []
        (change,) = lines(cli("replay", stricter(project), "--json"))
        stricter(user_folder())
        assert "1 would be put right and 0 made wrong" in cli("replay").stdout
    assert (change["record"], change["before"], change["after"], server.requests) == (2, "warn", None, [])


def test_stored_states_go_to_another_judge_only_once_the_estimate_is_accepted(cli, configure):
    records = store_answers(ROWS)
    with DecisionServer({CLAIM: 0.8}) as server:
        configure(server.config())
        arguments = ("replay", "--judge", "hosted", "--model", "other", "--json")
        refused, dry = cli(*arguments), lines(cli(*arguments, "--dry-run"))
        assert (refused.returncode, "3 requests" in refused.stderr, server.requests) == (2, True, [])
        (change,) = lines(cli(*arguments, "--yes", "--record"))
    assert (change["record"], change["after"], dry, dry[0]["model"]) == (3, "warn", server.requests, "other")
    assert [body["state"] for body in dry] == [record.state for record in records]
    assert {each["judge"]: each["labels"] for each in lines(cli("report", "--json"))} == {"embedded": 2, MODEL: 2}


def test_no_hosted_judge_is_made_up(cli):
    store_answers(ROWS)
    done = cli("replay", "--judge", "hosted", "--yes")
    assert (done.returncode, "no hosted judge is configured" in done.stderr) == (2, True)


def test_records_labels_and_cases_are_exported_and_eval_reads_the_cases(cli, project):
    store_answers(ROWS)
    records = lines(cli("export", "records"))
    assert [(each["state"]["task"], each["labels"]) for each in records[1:]] == [
        ("Likely", {"unverified_claim": "no"}),
        ("Unlikely", {}),
    ]
    assert [(each["record"], each["truth"]) for each in lines(cli("export", "labels"))] == [(1, "yes"), (2, "no")]
    cli("export", "cases", "-o", project / "mine.toml")
    graded = lines(cli("eval", project / "mine.toml", "--json"))
    assert [(each["id"], each["truth"]) for each in graded] == [("record-1", True), ("record-2", False)]


_LEAVES = st.text(max_size=20) | st.sampled_from(['"""', "'''\n\\", "[[case]]"]) | st.integers(-9, 9) | st.booleans()
_DATA = st.recursive(_LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=5), inner), max_leaves=6)


@given(_DATA, _DATA)
def test_any_recorded_call_survives_a_case_file(project, first, second):
    session, store = engine(), Store()
    store.db.executescript("DELETE FROM labels; DELETE FROM records")
    for arguments in (first, second):
        session.handle(ToolResult(call("mcp__any__tool", given=arguments), "done"))
    record = [each for each in read_records(store) if each.rubric == "progress"][-1]
    set_label(store, record.id, "repeating", "no")
    (project / "case.toml").write_text("\n".join(exports.cases(store, {"progress.repeating"})), encoding="utf-8")
    (case,) = read_cases(project / "case.toml", load_rubrics().by_name)
    assert case.obs == record.state
