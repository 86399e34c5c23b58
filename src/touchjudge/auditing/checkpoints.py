"""The sessions that Entire keeps in a repository's refs. They are read from git's objects, with no checkout."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.hosts.discovery import Source
from touchjudge.hosts.rows import as_row, as_text, decode
from touchjudge.hosts.transcripts import open_transcript
from touchjudge.ledger import worktree

BRANCH = "entire/checkpoints/v1"
REFS = "refs/entire/checkpoints"
SECONDS = 300.0
_MAX_METADATA_BYTES = 2**22
_FETCH = f"Fetch them with `git fetch origin '+refs/heads/entire/*:refs/remotes/origin/entire/*' '+{REFS}/*:{REFS}/*'`."
_DEEPEN = "This clone is shallow. Run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`."
# A squashed commit has its parts' trailers in its body.
_TRAILER = re.compile(r"^[ \t]*Entire-Checkpoint:[ \t]*(\w+)[ \t\r]*$", re.MULTILINE | re.IGNORECASE)
# A very long transcript is stored in numbered pieces.
_TRANSCRIPT = re.compile(r"full\.jsonl(?:\.\d+)?")


class _Stored(Struct):
    """One session in one checkpoint. `name` is what `git show` takes."""

    name: str
    checkpoint: str
    pieces: list[str] = []
    metadata: str = ""


class Checkpoints:
    """`left_out` names what could not be read."""

    def __init__(self, folder: Path) -> None:
        self.folder = str(folder)
        self.left_out: list[str] = []
        if not (found := self._ask("rev-parse", "--absolute-git-dir")):
            raise InputError(f"{folder}: not in a git repository that can be read, which --checkpoints needs")
        self.git_folder = found.strip()

    def sources(self, base: str, into: Path) -> list[Source]:
        """Each session once, at its longest, as a file in `into`. With `base`, only those of the commits after it."""
        wanted = self._named_since(base) if base else None
        if wanted == set():
            return []
        patterns = (f"refs/heads/{BRANCH}", f"refs/remotes/*/{BRANCH}", REFS)
        refs = self._git("for-each-ref", "--format=%(refname)", *patterns).decode(errors="replace").split()
        if not refs:
            raise InputError(f"{self.folder}: this repository has no checkpoints. {_FETCH}")
        trees, stored = self._list(refs, wanted)
        for id in sorted((wanted or set()) - {each.checkpoint for each in stored}):
            self.left_out.append(f"checkpoint {id}: a commit names it, but this clone has no session in it. {_FETCH}")
        sizes = self._sizes(trees, {blob for each in stored for blob in (*each.pieces, each.metadata) if blob})
        ids = self._session_ids({each.metadata for each in stored}, sizes)
        whole = list(self._whole(stored, sizes))
        longest: dict[str, tuple[int, _Stored]] = {}
        for each in whole:
            session = ids.get(each.metadata) or self._own_id(each, into / "unnamed")
            size = sum(sizes[piece] for piece in each.pieces)
            if session not in longest or size > longest[session][0]:
                longest[session] = size, each
        return [self._source(each, into / f"{number}") for number, (_, each) in enumerate(longest.values())]

    def _named_since(self, base: str) -> set[str]:
        first, _, last = base.partition("..." if "..." in base else "..")
        start, end = self._commit(first or "HEAD"), self._commit(last or "HEAD")
        if not self._ask("merge-base", start, end):
            raise InputError(f"{base}: shares no history with this branch. {self._shallow()}".strip())
        messages = self._git("rev-list", "--format=%B", end, f"^{start}").decode(errors="replace")
        return {id.lower() for id in _TRAILER.findall(messages)}

    def _commit(self, name: str) -> str:
        if found := self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"):
            return found.strip()
        raise InputError(f"{name}: no such commit in {self.folder}. {self._shallow()}".strip())

    def _shallow(self) -> str:
        return _DEEPEN if self._ask("rev-parse", "--is-shallow-repository") == "true\n" else ""

    def _list(self, refs: list[str], wanted: set[str] | None) -> tuple[list[str], list[_Stored]]:
        """The refs that were listed, and the sessions in them."""
        listed, found = [], dict[str, _Stored]()
        for ref in refs:
            # The folder XX is the start of the id on the branch, and is no part of it in a ref's name.
            shard, own = ref.lower().split("/")[-2:] if ref.startswith(f"{REFS}/") else ("", "")
            if own and wanted is not None and own not in wanted and (own := shard + own) not in wanted:
                continue
            if (listing := self._ask("ls-tree", "-rz", "--full-tree", ref)) is None:
                self.left_out.append(f"{ref}: its list of files is not in this clone")
                continue
            listed.append(ref)
            shown = ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")
            for entry in listing.split("\0")[:-1]:
                about, _, path = entry.partition("\t")
                (_, kind, blob), (folder, slash, name) = about.split(), path.rpartition("/")
                checkpoint = own or "".join(path.split("/")[:2]).lower()
                if kind == "blob" and (wanted is None or checkpoint in wanted):
                    where = f"{shown}:{folder}{slash}full.jsonl"
                    if name == "metadata.json":
                        found.setdefault(where, _Stored(where, checkpoint)).metadata = blob
                    elif _TRANSCRIPT.fullmatch(name):
                        found.setdefault(where, _Stored(where, checkpoint)).pieces.append(blob)
        # A branch and its remote twin hold the same.
        distinct = {(each.checkpoint, each.metadata, *each.pieces): each for each in reversed(found.values())}
        return listed, [each for each in reversed(distinct.values()) if each.pieces]

    def _sizes(self, refs: list[str], blobs: set[str]) -> dict[str, int]:
        """Of the blobs that are here. In a partial clone, git may give up when it is asked about any other."""
        objects = self._git("rev-list", "--objects", "--missing=print", "--no-walk", "--stdin", lines=refs)
        missing = {line[1:].decode() for line in objects.splitlines() if line.startswith(b"?")}
        answers = map(str.split, self._git("cat-file", "--batch-check", lines=blobs - missing).decode().splitlines())
        return {words[0]: int(words[2]) for words in answers if words[1] == "blob"}

    def _session_ids(self, blobs: set[str], sizes: dict[str, int]) -> dict[str, str]:
        present = [blob for blob in blobs if blob in sizes and sizes[blob] <= _MAX_METADATA_BYTES]
        answers, ids = BytesIO(self._git("cat-file", "--batch", lines=present)), {}
        for blob in present:
            answers.readline()
            ids[blob] = as_text(as_row(decode(answers.read(sizes[blob] + 1))).get("session_id"))
        return ids

    def _whole(self, stored: list[_Stored], sizes: dict[str, int]) -> Iterator[_Stored]:
        for each in stored:
            if all(piece in sizes for piece in each.pieces):
                yield each
            else:
                self.left_out.append(f"{each.name}: its blob is not in this clone")

    def _own_id(self, stored: _Stored, path: Path) -> str:
        """With no metadata, the transcript itself has to say which session it is."""
        try:
            transcript = open_transcript(self._source(stored, path).path)
        except InputError:
            return stored.pieces[0]
        return transcript.session.id if transcript.has_id else stored.pieces[0]

    def _source(self, stored: _Stored, path: Path) -> Source:
        with path.open("w+b", buffering=0) as file:
            for piece in stored.pieces:
                _end_line(file)
                if worktree.git_bytes(self.folder, "cat-file", "blob", piece, into=file, seconds=SECONDS) is None:
                    raise InputError(f"{stored.name}: git could not copy it to {path.parent}")
        lasting = f"{self.git_folder}/{stored.name}"
        return Source(stored.name, str(path), float("inf"), path.stat().st_size, lasting=lasting)

    def _ask(self, *arguments: str) -> str | None:
        return worktree.git(self.folder, *arguments, seconds=SECONDS)

    def _git(self, *arguments: str, lines: Iterable[str] = ()) -> bytes:
        given = "".join(f"{line}\n" for line in lines).encode()
        if (output := worktree.git_bytes(self.folder, *arguments, given=given, seconds=SECONDS)) is None:
            raise InputError(f"{self.folder}: git {arguments[0]} failed on the checkpoints. Try `git fsck`.")
        return output


def _end_line(file: BinaryIO) -> None:
    if size := file.seek(0, 2):
        file.seek(size - 1)
        if file.read(1) != b"\n":
            file.write(b"\n")
