"""Reading the files that users write, and writing theirs without tearing them."""

import os
import re
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from touchjudge.errors import InputError

T = TypeVar("T")
MAX_BYTES = 8 * 2**20
MAX_KEY_PARTS = 32
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\."""
_LONG_KEY = rf"(?m)(?:^[ \t]*+\[{{0,2}}|[{{,])(?:{_KEY_PART}){{{MAX_KEY_PARTS}}}"


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            # A pipe has no size to ask for.
            if path.stat().st_size > limit or len(text := file.read(-1 if path.is_file() else limit + 1)) > limit:
                raise InputError(f"{path}: larger than the limit of {limit:,} bytes")
        return text
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_toml(path: Path, limit: int = MAX_BYTES) -> dict[str, Any]:
    return parse_toml(read_text(path, limit), path)


def parse_toml(text: str, path: object) -> dict[str, Any]:
    # tomllib takes quadratic time and memory over a dotted key.
    if re.search(_LONG_KEY, text):
        raise InputError(f"{path}: a key is nested more than {MAX_KEY_PARTS} deep")
    try:
        return tomllib.loads(text)
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from error


def read_json(path: Path, limit: int = MAX_BYTES) -> Any:
    try:
        return msgspec.json.decode(read_text(path, limit))
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error


def validate(data: object, schema: type[T], origin: object) -> T:
    """Check plain data against a type, naming `origin` and the key in the error."""
    try:
        return msgspec.convert(data, schema)
    except msgspec.ValidationError as error:
        raise InputError(f"{origin}: {error}".replace("`$.", "`")) from error


def replace_text(path: Path, text: str) -> None:
    """Write all of `text` or nothing, through a symlink, keeping the mode. A new file is private."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(handle, "w", encoding="utf-8", newline="") as file:
            file.write(text)
        if path.exists():
            os.chmod(draft, path.stat().st_mode)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def create_private(path: Path, text: str, *, durable: bool = False) -> None:
    """Raises FileExistsError if `path` is taken."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    handle = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with open(handle, "w", encoding="utf-8", errors="replace", newline="") as file:
        file.write(text)
        if durable:
            file.flush()
            os.fsync(handle)


def check_output(path: Path, kind: str, is_of_kind: Callable[[str], bool]) -> None:
    """Refuse to replace what is not an earlier output of this kind. `is_of_kind` gets the start of the file."""
    if not path.exists():
        return
    if path.is_file():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            start = file.read(2**20).strip()
        if not start or is_of_kind(start):
            return
    raise InputError(f"{path}: exists and is not {kind}, so it was left alone. Name another file to write.")


def files_below(
    folder: Path,
    enter: Callable[[Path], bool],
    failed: Callable[[OSError], object],
    take: Callable[[Path], bool] = os.path.isfile,
) -> Iterator[Path]:
    """Each folder's files in order, then its folders, to any depth. Links to folders are not followed."""
    waiting = [folder]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as found:
                entries = [(Path(each), each.is_dir(follow_symlinks=False)) for each in found]
        except OSError as error:
            failed(error)
            continue
        yield from sorted(path for path, is_folder in entries if not is_folder and take(path))
        waiting += sorted((path for path, is_folder in entries if is_folder and enter(path)), reverse=True)
