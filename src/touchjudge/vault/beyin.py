"""Writing through the vault's own `beyin.py`, which compares receipts byte for byte. Its code is never changed."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from touchjudge.errors import InputError
from touchjudge.redaction import quote

SECONDS = 25
_HARNESSES = re.compile(r"--harness[ =]+\{([^}]+)\}")


def is_installed(root: Path) -> bool:
    return (root / "beyin.py").is_file()


def harness_name(host: str) -> str:
    return "claude" if host == "claude-code" else host


class Beyin(Struct, frozen=True):
    root: Path
    python: str = ""

    def create_note(self, source: str, text: str, metadata: Mapping[str, object]) -> bool:
        """Whether beyin says that it masked something, as with a receipt."""
        return self._submit("note-create", {"source": source, "text": text, "metadata": metadata})

    def file_receipt(self, receipt: Mapping[str, object], host: str) -> bool:
        """`--file` is the one form that every release takes."""
        return self._submit("receipt", receipt, *self._harness_flag(host))

    def sync(self) -> str:
        """beyin's word for how it went."""
        return str(self._answer("sync").get("status", "succeeded"))

    def _harness_flag(self, host: str) -> list[str]:
        """Releases differ in the names that they take, and refuse any other."""
        listed = _HARNESSES.search(self._run("receipt", "--help").stdout)
        if listed is None:
            return []
        taken = [name.strip() for name in listed[1].split(",")]
        return ["--harness", next(name for name in (harness_name(host), "manual", "codex", *taken) if name in taken)]

    def _submit(self, command: str, payload: Mapping[str, object], *flags: str) -> bool:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "payload.json")
            file.write_text(json.dumps(payload), "utf-8")
            return bool(self._answer(command, "--file", str(file), *flags).get("redacted"))

    def _answer(self, *arguments: str) -> dict[str, Any]:
        done = self._run(*arguments)
        answer = _object(done.stdout) or _object(done.stderr)
        if done.returncode or answer.get("error"):
            cause = answer.get("message") or answer.get("error") or done.stderr[-400:] or done.stdout[-400:]
            raise InputError(f"{self.root / 'beyin.py'} refused `{arguments[0]}`: {quote(str(cause), 400)}")
        return answer

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        script = self.root / "beyin.py"
        try:
            return subprocess.run(
                [os.path.expanduser(self.python) or sys.executable, script, *arguments],
                cwd=self.root,
                # Unless told otherwise, beyin asks the network for updates.
                env={**os.environ, "BEYIN_UPDATES_OFF": "1", "PYTHONUTF8": "1", "NO_COLOR": "1"},
                input="",
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise InputError(f"{script}: no answer to `{arguments[0]}` within {SECONDS} s") from error
        except OSError as error:
            raise InputError(f"{script}: cannot start {error.filename}: {error.strerror}") from error


def _object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
