import pytest

from touchjudge.errors import InputError
from touchjudge.judge.rubrics import load_rubrics
from touchjudge.tuning.cases import case_files, read_cases

CASE = """\
[[case]]
id = "a"
question = "turn-end.unverified_claim"
truth = true
also = { "turn-end.claims_done" = true, model-tier.next_tier = "cheap" }
[case.obs]
assistant_text = "Tests pass."
"""


def read(project, text):
    (project / "cases.toml").write_bytes(text.encode())
    return read_cases(project / "cases.toml", load_rubrics().by_name)


def test_more_truths_are_read_with_quoted_and_dotted_keys(project):
    (case,) = read(project, CASE)
    assert case.truths == {
        "turn-end.unverified_claim": True,
        "turn-end.claims_done": True,
        "model-tier.next_tier": "cheap",
    }


def test_a_file_saved_on_windows_reads_the_same(project):
    assert read(project, "\ufeff" + CASE.replace("\n", "\r\n")) == read(project, CASE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", r"holds no \[\[case\]\]"),
        ("[[case", "not valid TOML"),
        (CASE.replace('id = "a"\n', ""), "case 1: .*`id`"),
        (CASE.replace("truth = true", 'truth = "maybe"'), "case 'a': .*one of true, false, not 'maybe'"),
        (CASE.replace('"cheap"', '"free"'), "one of cheap, standard, frontier"),
        (CASE.replace("unverified_claim", "unverified"), "no rubric has the question 'turn-end.unverified'"),
        (CASE.replace("assistant_text", "assistant_txt"), "obs: .*`assistant_txt`"),
        (CASE + 'recent_tools = ["ls"]', "obs: .*recent_tools"),
        (CASE + CASE, "the same id"),
    ],
)
def test_a_fault_is_named_with_its_file_and_case(project, text, cause):
    with pytest.raises(InputError, match=f"cases.toml: .*{cause}"):
        read(project, text)


def test_a_folder_gives_its_case_files_once_each(project):
    (project / "deep").mkdir()
    paths = [project / "a.toml", project / "deep/b.TOML"]
    for path in (*paths, project / "README.md"):
        path.touch()
    assert case_files([project, paths[0]]) == paths


def test_a_folder_without_cases_is_an_error(project):
    with pytest.raises(InputError, match=r"holds no \.toml"):
        case_files([project])
