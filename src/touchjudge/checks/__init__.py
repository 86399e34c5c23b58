"""The five capabilities. Each has a folder, whose `capability.py` names its checks, commands and tools."""

from importlib import import_module

from touchjudge.checks.protocol import Capability


def capability(name: str) -> Capability:
    found: Capability = import_module(f"{__name__}.{name}.capability").CAPABILITY
    return found
