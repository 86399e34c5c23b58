from typing import Annotated, Literal

from msgspec import Meta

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
    always: tuple[str, ...] = ()
    """Questions, or whole rubrics, that the cascade puts to the hosted judge whatever the embedded one says."""
    timeout_ms: Annotated[int, Meta(ge=500, le=60_000)] = 8000
    """The deadline for one request, retries included. A hook waits for less."""
    daily_cap_usd: Annotated[float, Meta(ge=0)] = 1.0
    """Once this much is spent in a day, the embedded judge answers alone until midnight."""
    usd_per_million_tokens: Annotated[float, Meta(ge=0)] | None = None
    """The price of input, if not the backend's own. A charge that the reply states comes first."""
    max_questions: Annotated[int, Meta(ge=1)] | None = None
    """The most questions in one request, if not the backend's own limit."""
