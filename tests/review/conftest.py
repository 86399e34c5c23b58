import json
import subprocess

import pytest


class Repository:
    def __init__(self, root, cli):
        self.root, self.cli = root, cli
        self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments):
        who = ["-c", "user.name=User", "-c", "user.email=user@example.com"]
        return subprocess.run(["git", *who, *arguments], cwd=self.root, check=True, capture_output=True).stdout.decode()

    def put(self, files):
        """None removes a file."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files):
        self.put(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", "Change")

    def review(self, *arguments, **options):
        """The line and check of each finding above a note, by path."""
        done = self.cli("review", "--json", *arguments, **options)
        assert done.returncode == 0, done.stderr
        return {
            file["path"]: [(each["line"], each["check"]) for each in file["findings"] if each["action"] != "note"]
            for file in map(json.loads, done.stdout.splitlines())
        }


@pytest.fixture
def repository(project, cli):
    return Repository(project, cli)
