"""One name for all the spellings of a model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

_PROVIDER = re.compile(r"^(?:[\w.~@-]+/)*(?:(?:[a-z]+\.)?(?:anthropic|openai|meta|amazon|mistral)\.)?")
_ROUTE = re.compile(r"(?:\[\w+\]|-v\d+:\d+|[-:@]latest|:free|:beta)+$")
_DATE = re.compile(r"[-@](20\d\d)-?(\d\d)-?(\d\d)$")


def model_names(spellings: Iterable[str]) -> dict[str, str]:
    """The most used spelling, without its provider. The date stays where the sessions used several snapshots."""
    parts = {}
    uses: defaultdict[object, Counter[str]] = defaultdict(Counter)
    dates: defaultdict[object, set[str]] = defaultdict(set)
    for spelling, count in sorted(Counter(spellings).items()):
        name, date = parts[spelling] = _split(spelling)
        uses[_key(name)][name] += count
        dates[_key(name)].update(filter(None, [date]))
    return {
        spelling: uses[_key(name)].most_common(1)[0][0] + (f"-{date}" if date and len(dates[_key(name)]) > 1 else "")
        for spelling, (name, date) in parts.items()
    }


def _split(spelling: str) -> tuple[str, str]:
    name = _ROUTE.sub("", _PROVIDER.sub("", spelling.strip().lower()))
    if date := _DATE.search(name):
        return name[: date.start()], "".join(date.groups())
    return "unknown" if name in ("", "<synthetic>") else name, ""


def _key(name: str) -> tuple[str, ...]:
    """Words in any order, then numbers in theirs: `claude-4.5-sonnet` is `claude-sonnet-4-5`."""
    pieces = re.split(r"[-_.: ]+", name)
    return *sorted(each for each in pieces if not each.isdigit()), *(each for each in pieces if each.isdigit())
