"""Which files hold tests, and which hold what they test."""

import posixpath
import re

from touchjudge.events import Edit
from touchjudge.ledger.filetypes import classify

_SOURCE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|cs|php|swift|scala)$")
_TEST_FILE = re.compile(
    r"(?:^|/)test[_-][^/]*$|[._-](?:test|spec)s?\.\w+$|[a-z](?:Tests?|Spec)\.\w+$|(?:^|/)tests/[^/]*\.rs$"
)
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|specs?)(?:/(?:unit|integration|e2e|\*))?/?$")
_INLINE = re.compile(r"#\[(?:\w+::)?test|#\[ignore|assert_eq!")
_AFFIX = re.compile(r"(?i)^test[_-]|[._-]?(?:test|spec)s?$")


def sides(edit: Edit) -> tuple[str, str]:
    """The text before and after. Of a whole file, the first is empty where it is not known."""
    return (edit.before or edit.old if edit.whole or edit.deleted else edit.old), edit.new


def holds_tests(edit: Edit) -> bool:
    inline = edit.path.endswith(".rs") and any(map(_INLINE.search, sides(edit)))
    return bool(_SOURCE.search(edit.path) and (inline or classify(edit.path) == "test"))


def is_test_file(path: str) -> bool:
    return bool(_SOURCE.search(path) and _TEST_FILE.search(path) and classify(path) == "test")


def is_test_folder(path: str) -> bool:
    return _TEST_FOLDER.search(path) is not None


def receives_tests(path: str) -> bool:
    """Whether tests that are moved there still run."""
    return is_test_file(path) if "." in posixpath.basename(path) else classify(f"{path}/x") == "test"


def is_product(path: str) -> bool:
    return classify(path) in ("code", "config") and not is_test_folder(path)


def stem(path: str) -> str:
    """The part of the name that a file shares with its tests."""
    return _AFFIX.sub("", posixpath.splitext(posixpath.basename(path))[0])
