"""Home folders shortened to `~`, since a page gets shared."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

_NAME = r"[\w@+$-]+(?:\.[\w@+$-]+)*"
_WINDOWS = rf"(?i:[a-z]:[\\/]+Users)[\\/]+{_NAME}(?: {_NAME}(?=[\\/]))?"
_POSIX = rf"(?:/mnt/[a-z]|/[a-z]|/var|/usr|/export)?/(?:Users|home)/{_NAME}|/root(?![\w.-])"
# Claude Code and pi name a project's folder after its path, with dashes for all other marks.
_DASHED = r"(?<=[/\\])(?:[A-Za-z]-|-)?-(?:Users|home)-[A-Za-z0-9]+"
# Not in the middle of a longer path or an address, but after an option such as -I or a spelled-out newline.
_START = r"(?:(?<![\w.~)\]-])|(?<=\s-[A-Za-z])|(?<=\\[nt])|(?<=\.\.\.))"
_HOME = re.compile(f"{_START}(?:{_WINDOWS}|{_POSIX})")


def is_home(folder: str) -> bool:
    return bool(_HOME.fullmatch(folder.rstrip("/\\"))) or folder == str(Path.home())


def shortener(folders: Iterable[str]) -> Callable[[Any], Any]:
    """It takes plain data. `folders` are where sessions ran, which tells where a dashed name such as `jo-ann` ends."""
    homes = {found[0] for folder in folders if (found := _HOME.match(folder))}
    if (own := Path.home()).name:
        homes.add(str(own))
    known = sorted(homes, key=len, reverse=True)
    whole = [rf"{_START}{re.escape(home)}(?![\w-]|\.\w)" for home in known if not _HOME.fullmatch(home)]
    dashed = [rf"(?<=[/\\])-?{re.sub('[^A-Za-z0-9]', '-', home)}(?![A-Za-z0-9])" for home in known]
    # A long quote loses its middle, and may go on from within a home's path.
    tails = [re.escape(home[at:]) for home in known for at in range(1, home.replace("\\", "/").rfind("/") + 2)]
    cut = [rf"(?<=\[\.\.\.\] )(?:{'|'.join(tails)})(?=[/\\])"] if tails else []
    pattern = re.compile("|".join([*whole, _HOME.pattern, *dashed, _DASHED, *cut]))
    # The pattern is slow, and most text names no home.
    hint = re.compile("|".join([r"home|[Uu]sers|USERS|root|\[\.\.\.\]", *re.findall("[A-Za-z0-9]+", str(own))[-1:]]))

    @cache
    def text(given: str) -> str:
        return pattern.sub("~", given) if hint.search(given) else given

    def shortened(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: shortened(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [shortened(each) for each in value]
        return text(value) if isinstance(value, str) else value

    return shortened
