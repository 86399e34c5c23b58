"""Patterns in the syntax of `.gitignore`."""

import re
from functools import lru_cache

from pathspec import GitIgnoreSpec


@lru_cache(maxsize=64)
def ignore_spec(lines: tuple[str, ...]) -> GitIgnoreSpec:
    """Git passes over a malformed line, where pathspec raises."""
    return GitIgnoreSpec.from_lines(filter(is_pattern, lines))


def is_pattern(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
