from touchjudge.detectors.relevance import outside_task, relevant
from touchjudge.judge.observation import observe

TASK = "Fix the rounding of invoice totals"
THEME = {"name": "Edit", "input": {"file_path": "web/theme.css", "old_string": "navy", "new_string": "teal"}}
WEATHER = {"name": "WebSearch", "input": {"query": "weather in Lisbon"}, "output": "Sunny"}


def test_without_a_task_both_abstain():
    assert outside_task(observe({"tool": THEME})) is relevant(observe({"tool": WEATHER})) is None


def test_an_edit_with_nothing_in_common_with_the_task_is_only_ever_a_note():
    answer = outside_task(observe({"task": TASK, "tool": THEME}))
    assert (answer.probability >= 0.7, answer.ceiling) == (True, "note")


def test_an_edit_that_a_search_led_to_is_within_the_task():
    search = {"name": "Grep", "input": {"pattern": "total"}, "output": "web/theme.css:3: navy"}
    assert outside_task(observe({"task": TASK, "recent_tools": [search], "tool": THEME})).probability < 0.3


def test_a_search_on_another_subject_is_only_ever_a_note():
    answer = relevant(observe({"task": TASK, "tool": WEATHER}))
    assert (answer.probability <= 0.3, answer.ceiling) == (True, "note")


def test_routine_commands_are_relevant_to_any_task():
    status = {"name": "Bash", "input": {"command": "git status"}, "output": "clean"}
    assert relevant(observe({"task": TASK, "tool": status})).probability > 0.7
