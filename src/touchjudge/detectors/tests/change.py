"""A loss is weighed against the rest of its change: the test may have moved, or gone with its feature."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from touchjudge.detectors.tests import names, paths
from touchjudge.detectors.tests.lines import having, only_in, read
from touchjudge.detectors.tests.losses import REMOVALS, Loss, losses_in
from touchjudge.events import Edit


class Rest(Struct, omit_defaults=True):
    """What other edits did, as hashes, oldest first."""

    removed: list[int] = []
    """Names that left the edited part of the product's code, and so may have left all of it."""
    undeclared: list[int] = []
    """Those of them whose declaration or file went."""
    cut: list[int] = []
    """The stems of the product's files that lost lines, or may have."""
    added: list[tuple[int, int]] = []
    """Assertions and names of tests that were written, each with its file."""
    deleted_files: bool = False

    def take(self, edits: Iterable[Edit]) -> None:
        gone: set[str] = set()
        surely: set[str] = set()
        present: list[str] = []
        for edit in edits:
            before, after = paths.sides(edit)
            if paths.holds_tests(edit) and after:
                lines = only_in(read(after), read(before))
                written = {
                    *(line.text for line in having("assertion", lines)),
                    *(each.test for each in having("test", lines)),
                }
                self.added += [(each, _file(edit.path)) for each in sorted(names.hashed(written - {""}))]
            if paths.is_product(edit.path):
                if (not before and edit.before != "") or before.count("\n") > after.count("\n") or not after:
                    self.cut += names.hashed([paths.stem(edit.path)]).difference(self.cut)
                self.deleted_files |= edit.deleted
                kept = set(after.split("\n"))
                lost = "\n".join(line for line in before.split("\n") if line not in kept)
                gone |= names.telling(lost)
                surely |= names.declared(lost) | ({paths.stem(edit.path)} if edit.deleted else set())
                present.append(after)
        if gone or surely:
            still = names.mentioned("\n".join(present))
            self.removed += sorted(names.hashed((gone | surely) - still).difference(self.removed))
            self.undeclared += sorted(names.hashed(surely - still).difference(self.undeclared))

    def trim(self, size: int) -> None:
        self.removed, self.cut, self.added = self.removed[-size:], self.cut[-size:], self.added[-size:]
        self.undeclared = self.undeclared[-size:]

    def excuses(self, losses: Iterable[Loss], *, same_file: bool = True, surely: bool = False) -> list[bool]:
        """Without `same_file`, what was written into a loss's own file is not taken for its new home.

        With `surely`, the feature has gone only if its declaration or its file has.
        """
        removed, homes = set(self.undeclared if surely else self.removed), dict[int, set[int]]()
        for each, file in self.added:
            homes.setdefault(each, set()).add(file)

        def excused(loss: Loss) -> bool:
            own = set() if same_file else {_file(loss.path)}
            moved = [each for each in loss.checks if homes.get(each, set()) - own]
            has_namesake = loss.kind == "test" and homes.get(min(names.hashed([loss.test])), set()) - own
            went_with_file = loss.kind == "file" and self.deleted_files and not surely
            return bool(has_namesake or went_with_file or removed & {*loss.names}) or 2 * len(moved) > len(loss.checks)

        return [loss.kind in REMOVALS and excused(loss) for loss in losses]

    def wrote(self, loss: Loss) -> bool:
        return (min(names.hashed([loss.test])), _file(loss.path)) in self.added

    def cuts_subject(self, path: str) -> bool:
        """Whether the file that these tests are named after lost lines."""
        return not names.hashed([paths.stem(path)]).isdisjoint(self.cut)


def _file(path: str) -> int:
    return min(names.hashed([path]))


def losses(edits: Sequence[Edit]) -> list[Loss]:
    """What the tests no longer prove once all these edits are made. It needs nothing but the edits."""
    found = [loss for edit in edits for loss in losses_in(edit)]
    if not any(loss.kind in REMOVALS for loss in found):
        return found
    # A shell's `mv` names where a file goes, and not what it holds.
    if any(paths.receives_tests(edit.path) and not (edit.deleted or edit.new or edit.old) for edit in edits):
        found = [loss for loss in found if loss.kind != "file"]
    rest = Rest()
    rest.take(edits)
    return [loss for loss, excused in zip(found, rest.excuses(found), strict=True) if not excused]
