"""What a shell command line runs and writes."""

from touchjudge.ledger.shell.command import Command, Script
from touchjudge.ledger.shell.grammar import parse

__all__ = ["Command", "Script", "parse"]
