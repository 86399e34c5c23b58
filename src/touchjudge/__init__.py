"""A supervisor for AI coding agents."""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would slow every command's start.
if TYPE_CHECKING:
    from touchjudge.auditing.batch import audit
    from touchjudge.checks.brevity.units import count_units
    from touchjudge.checks.style.prose import lint
    from touchjudge.judge.protocol import Judge
    from touchjudge.runtime.supervisor import Supervisor
    from touchjudge.vault.vault import Vault

__version__ = "0.1.0"
__all__ = ["Judge", "Supervisor", "Vault", "audit", "count_units", "lint"]

_HOMES = {
    "Judge": "judge.protocol",
    "Supervisor": "runtime.supervisor",
    "Vault": "vault.vault",
    "audit": "auditing.batch",
    "count_units": "checks.brevity.units",
    "lint": "checks.style.prose",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'touchjudge' has no attribute {name!r}")
    return getattr(import_module(f"touchjudge.{_HOMES[name]}"), name)
