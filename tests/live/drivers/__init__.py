"""One driver per host, all with the interface of `base.Host`."""

from tests.live.drivers.claude_code import ClaudeCode
from tests.live.drivers.codex import Codex
from tests.live.drivers.gemini import Gemini
from tests.live.drivers.opencode import OpenCode
from tests.live.drivers.pi import Pi

DRIVERS = {driver.name: driver for driver in (ClaudeCode, Pi, Codex, OpenCode, Gemini)}
