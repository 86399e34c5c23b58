"""How hits are put to the agent and to the user."""

from collections.abc import Iterable, Iterator, Mapping

from touchjudge.checks.style.scanning import Hit
from touchjudge.redaction import quote

_MAX_KINDS = 6
_MAX_PLACES = 8


def grouped(hits: Iterable[Hit], kinds: int = _MAX_KINDS, places: int = _MAX_PLACES) -> Iterator[str]:
    """A line for each kind of tell, the most frequent first."""
    groups: dict[tuple[str, str], dict[int, None]] = {}
    for hit in hits:
        groups.setdefault((hit.id, hit.fix), {})[hit.line] = None
    for (id, fix), lines in sorted(groups.items(), key=lambda group: -len(group[1]))[:kinds]:
        more = f" and {len(lines) - places} more" if len(lines) > places else ""
        yield f"- {id}, line{'s' * (len(lines) > 1)} {', '.join(map(str, list(lines)[:places]))}{more}: {fix}"
    if len(groups) > kinds:
        yield f"- and {len(groups) - kinds} more, which `touchjudge lint` lists"


def by_file(hits: Mapping[str, list[Hit]], kinds: int = _MAX_KINDS, places: int = _MAX_PLACES) -> list[str]:
    return [line for name, found in hits.items() for line in (quote(name), *grouped(found, kinds, places))]


def in_brief(hits: Mapping[str, list[Hit]]) -> str:
    """One line for the user."""
    places = [f"{quote(name)}:{hit.line} {hit.id}" for name, found in hits.items() for hit in found]
    return ", ".join(places[:3]) + (f" and {len(places) - 3} more" if len(places) > 3 else "")
