from typing import Literal

from touchjudge.config.tables import Table


class JudgeSettings(Table, frozen=True):
    backend: Literal["embedded", "typesafe", "openrouter", "commandcode", "openai", "systemone"] = "embedded"
    """Who answers. With anything but `embedded`, redacted excerpts leave the machine."""
    url: str = ""
    """The whole endpoint, if not the backend's own."""
    model: str = ""
    """The model, if not the backend's default."""
    api_key_env: str = ""
    """The environment variable that holds the key, if not the backend's usual one."""
    strategy: Literal["cascade", "hosted"] = "cascade"
    """`cascade` asks the hosted judge only where it could change an action. `hosted` asks it everything."""
