"""Where the audit of a long session stood at the end of its file, so that the next one reads only what was added."""

import io
import pickle
import zlib
from collections.abc import Mapping
from typing import Any

from touchjudge.engine import Engine
from touchjudge.ledger.records import Deferred
from touchjudge.redaction import redact

WORTH_IT_BYTES = 8 * 2**20
_BLOCK = 2**20


def extended(path: str, size: int, start: tuple[int, int, int] = (0, 0, 0)) -> tuple[int, int, int] | None:
    """The size, lines and checksum of the file's first bytes, going on from `start`. None unless they end a line."""
    (at, lines, checksum), block = start, b"\n"
    with open(path, "rb") as file:
        file.seek(at)
        while at < size and (block := file.read(min(_BLOCK, size - at))):
            at, lines, checksum = at + len(block), lines + block.count(b"\n"), zlib.crc32(block, checksum)
    return (at, lines, checksum) if block.endswith(b"\n") else None


def pack(state: object, given: Mapping[str, object]) -> bytes:
    """`given` are objects that are not kept, and that `unpack` is given anew. Every text is masked."""
    names, file = {id(each): name for name, each in given.items()}, io.BytesIO()

    class Packer(pickle.Pickler):
        def persistent_id(self, value: Any) -> object:
            if type(value) is str:
                return (
                    (masked.encode(errors="replace"),)
                    if len(value) > 8 and (masked := redact(value)) != value
                    else None
                )
            return names.get(id(value))

        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, Deferred):
                return _known, (value.value,)
            return (Engine.resumed, value.paused()) if isinstance(value, Engine) else NotImplemented

    Packer(file).dump(state)
    return zlib.compress(file.getvalue(), 1)


def unpack(state: bytes, given: Mapping[str, object]) -> Any:
    """Only for what `pack` wrote into the user's own cache."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, name: Any) -> object:
            return name[0].decode() if isinstance(name, tuple) else given[name]

    return Unpacker(io.BytesIO(zlib.decompress(state))).load()


def _known(value: object) -> Deferred:
    return Deferred(lambda: value)
