"""The settings that each session is audited with."""

import os
from pathlib import Path

from msgspec.structs import replace

from touchjudge.config.load import load
from touchjudge.config.schema import Settings
from touchjudge.hosts.discovery import is_local
from touchjudge.judge.rubrics import load_rubrics


class ProjectSettings:
    def __init__(self, constraints: tuple[str, ...], *, record: bool) -> None:
        self.constraints = constraints
        self.idle_questions = () if record else _without_rules()
        self.here = self._load(Path.cwd())
        self.more_problems: list[str] = []
        self._known: dict[tuple[str, bool], Settings] = {}

    def of(self, cwd: str, *, named: bool) -> Settings:
        """A session gets its own project's settings. If that folder is not on this machine, a transcript that the user
        named gets the current project's, and one that was found among the hosts' sessions gets the user's alone."""
        if (cwd, named) not in self._known:
            if is_local(cwd):
                self._known[cwd, named] = self._load(Path(cwd))
            else:
                nearest = self.here if named else self._load(Path(Path.cwd().anchor))
                self._known[cwd, named] = replace(nearest, root=cwd, project=cwd, on_disk=nearest.root if named else "")
        return self._known[cwd, named]

    def problems(self) -> list[str]:
        """What the user may believe to be in effect, and is not."""
        every = [self.here, *self._known.values()]
        found = [problem for settings in every for problem in (*settings.problems, *settings.notices)]
        found += (*load_rubrics().problems, *self.more_problems)
        if sentences := dict.fromkeys(sentence for settings in every for sentence in settings.conduct.constraints):
            from touchjudge.rules import uncompiled

            hosted = all(settings.judge.backend != "embedded" for settings in every)
            verdict = "Only the hosted judge reads it." if hosted else "It is not guarded."
            found += [
                f'The constraint "{each}" did not compile to a check. {verdict}' for each in uncompiled(sentences)
            ]
        return list(dict.fromkeys(found))

    def _load(self, folder: Path) -> Settings:
        settings = load(folder, os.environ).with_constraints(self.constraints)
        skip = settings.conduct.skip + self.idle_questions
        return replace(settings, conduct=replace(settings.conduct, skip=skip))


def _without_rules() -> tuple[str, ...]:
    """Questions that can give no finding, and so are worth their time and money only for the record."""
    return tuple(
        f"{rubric.name}.{question}"
        for rubric in load_rubrics().by_name.values()
        for question in rubric.questions
        if all(rule.question != question for rule in rubric.rules)
    )
