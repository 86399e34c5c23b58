"""Using the store from a command, where its failure is the user's to mend."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from touchjudge.errors import InputError
from touchjudge.store.store import Store


@contextmanager
def using(store: Store, how: str = "read") -> Iterator[Store]:
    """Names the file if it is damaged, locked or out of reach."""
    try:
        yield store
    except (sqlite3.Error, OSError, msgspec.DecodeError, json.JSONDecodeError) as error:
        raise InputError(f"{store.path}: cannot be {how}: {error}") from error


def rows(store: Store, query: str, *values: object) -> Iterator[Any]:
    """Looking in creates no database."""
    with using(store):
        yield from store.db.execute(query, values) if store.path.exists() else ()
