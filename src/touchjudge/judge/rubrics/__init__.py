"""The built-in rubrics, and the user's folder that adds to them or overrides them."""

from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from touchjudge import paths
from touchjudge.errors import InputError
from touchjudge.files import read_json, validate
from touchjudge.judge.rubric import Rubric


class Rubrics(Struct, frozen=True):
    """Rubrics and their files by name. A user's file that does not load is left out, and named in `problems`."""

    by_name: dict[str, Rubric]
    files: dict[str, Path]
    problems: tuple[str, ...]


def user_folder() -> Path:
    return paths.config_folder() / "rubrics"


def read_rubric(path: Path) -> Rubric:
    return validate(read_json(path), Rubric, path)


def load_rubrics(folder: Path | None = None) -> Rubrics:
    """Reads the user's files again only when one has changed."""
    return _load(tuple((path, path.stat().st_mtime_ns) for path in _files(folder or user_folder())))


def _files(folder: Path) -> list[Path]:
    found = folder.iterdir() if folder.is_dir() else ()
    return sorted(path for path in found if path.suffix.lower() == ".json" and path.is_file())


@lru_cache(maxsize=4)
def _load(stamped: tuple[tuple[Path, int], ...]) -> Rubrics:
    by_name, files, problems = {}, {}, []
    for path in [*_files(Path(__file__).parent), *(path for path, _ in stamped)]:
        try:
            rubric = read_rubric(path)
        except InputError as error:
            problems.append(str(error))
        else:
            by_name[rubric.name], files[rubric.name] = rubric, path
            problems += [f"{path}: `{name}` {each.flaw}." for name, each in rubric.questions.items() if each.flaw]
    return Rubrics(by_name, files, tuple(problems))
