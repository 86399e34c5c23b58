"""Every test gets a throwaway home and a clean environment, so that none can reach the real user's agents."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

KEPT = ("PATH", "CI", "PYTEST_CURRENT_TEST", "PYTEST_XDIST_WORKER", "SYSTEMROOT", "PATHEXT", "COMSPEC", "TEMP")


@pytest.fixture(autouse=True)
def home(monkeypatch):
    # Not under tmp_path, whose names are too long for a socket.
    home = Path(tempfile.mkdtemp(prefix="tj-")).resolve()
    for name in set(os.environ) - set(KEPT):
        monkeypatch.delenv(name)
    folders = {
        "HOME": home,
        "USERPROFILE": home,
        "WIN_PD_OVERRIDE_APPDATA": home / "AppData/Roaming",
        "WIN_PD_OVERRIDE_LOCAL_APPDATA": home / "AppData/Local",
        "XDG_CONFIG_HOME": home / ".config",
        "XDG_STATE_HOME": home / ".local/state",
        "XDG_DATA_HOME": home / ".local/share",
        "XDG_CACHE_HOME": home / ".cache",
        "XDG_RUNTIME_DIR": home / "run",
    }
    for name, folder in folders.items():
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    (home / "run").mkdir(mode=0o700)
    (home / "project/.git").mkdir(parents=True)
    monkeypatch.chdir(home / "project")
    yield home
    # Windows cannot remove the current folder.
    os.chdir(home.parent)
    shutil.rmtree(home, ignore_errors=True)


@pytest.fixture
def project(home):
    return home / "project"


@pytest.fixture
def configure(home):
    """Write the user's config file."""

    def write(text):
        path = home / ".config/touchjudge/config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def cli():
    """Run the real command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "touchjudge", *map(str, arguments)]
        options.setdefault("input", "")
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)

    return run
