"""A throwaway home and git project, with an environment that takes nothing from the machine's own."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

HOSTS_BIN = Path(__file__).resolve().parents[3] / ".hosts" / "bin"
TIMEOUT = 180
GIT_CONFIG = "[user]\nname = User\nemail = user@example.com\n[init]\ndefaultBranch = main\n"


class Workspace:
    def __init__(self):
        # Directly under /tmp, since the path of a Unix socket is limited to about 100 bytes.
        self.root = Path(tempfile.mkdtemp(prefix="tj-", dir="/tmp")).resolve()
        self.home = self.root / "home"
        self.project = self.home / "project"
        self.log = self.root / "stderr.log"
        folders = {
            "HOME": self.home,
            "XDG_CONFIG_HOME": self.home / ".config",
            "XDG_DATA_HOME": self.home / ".local/share",
            "XDG_STATE_HOME": self.home / ".local/state",
            "XDG_CACHE_HOME": self.home / ".cache",
            "XDG_RUNTIME_DIR": self.root / "run",
            "TMPDIR": self.root / "tmp",
        }
        for folder in (*folders.values(), self.project):
            folder.mkdir(mode=0o700, parents=True)
        self.env = {name: str(folder) for name, folder in folders.items()} | {
            "PATH": os.pathsep.join([str(HOSTS_BIN), str(Path(sys.executable).parent), "/usr/bin", "/bin"]),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            # A busy test machine must not turn a slow reply into a missed one.
            "TOUCHJUDGE_DEADLINE_MS": "15000",
        }
        self.log.touch()
        self.put(self.home / ".gitconfig", GIT_CONFIG)
        self.run("git", "init", "--quiet", check=True)
        self.run("git", "commit", "--allow-empty", "--message", "Start", check=True)

    def put(self, path, content):
        """Write text, or anything else as JSON. A relative path is inside the project."""
        path = self.project / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), encoding="utf-8")
        return path

    def run(self, *command, input="", check=False):
        """Run a command in the project, and return the completed process with its output as text."""
        streams = {"input": input, "capture_output": True, "encoding": "utf-8"}
        done = subprocess.run(command, cwd=self.project, env=self.env, timeout=TIMEOUT, check=False, **streams)
        if check and done.returncode:
            raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def touchjudge(self, *arguments, input="", check=False):
        return self.run(sys.executable, "-m", "touchjudge", *arguments, input=input, check=check)

    def configure(self, toml):
        """Replace the user's touchjudge settings."""
        return self.put(Path(self.env["XDG_CONFIG_HOME"], "touchjudge", "config.toml"), toml)

    def rows(self, query):
        """Look into touchjudge's database, which is quicker than asking a command."""
        with closing(sqlite3.connect(self.home / ".local/state/touchjudge/touchjudge.sqlite3", timeout=TIMEOUT)) as db:
            return db.execute(query).fetchall()

    def swallowed(self):
        return [message for (message,) in self.rows("SELECT message FROM errors")]

    def remove(self):
        shutil.rmtree(self.root, ignore_errors=True)
