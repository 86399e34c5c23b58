"""What each backend offers, and the endpoint that the settings make of it."""

from typing import Literal

from msgspec import Struct, structs

from touchjudge.config.tables.judge import JudgeSettings

_JEV_PRICE = 0.042


class Endpoint(Struct, frozen=True):
    """`key_names` are environment variables, tried in order. With none, requests carry no key."""

    url: str
    model: str
    key_names: tuple[str, ...] = ()
    usd_per_million_tokens: float = 0
    max_questions: int = 400
    dialect: Literal["systemone", "openai"] = "systemone"

    @property
    def name(self) -> str:
        """The URL without the parts that can hold a key."""
        scheme, separator, rest = self.url.partition("?")[0].rpartition("://")
        return scheme + separator + rest.rpartition("@")[2]

    def price(self, input_tokens: int) -> float:
        return input_tokens * self.usd_per_million_tokens / 1e6


BACKENDS = {
    "typesafe": Endpoint("https://api.typesafe.ai/v1/systemone", "jev-latest", ("TYPESAFE_API_KEY",), _JEV_PRICE),
    "openrouter": Endpoint(
        "https://openrouter.ai/api/alpha/decisions", "~typesafe/jev-latest", ("OPENROUTER_API_KEY",), _JEV_PRICE
    ),
    # CommandCode publishes no price, so that of the model's maker stands in.
    "commandcode": Endpoint(
        "https://api.commandcode.ai/provider/v1/systemone",
        "typesafe/jev",
        ("BEYIN_JEV_API_KEY", "CMD_API_KEY", "COMMAND_CODE_API_KEY", "COMMANDCODE_API_KEY"),
        _JEV_PRICE,
        max_questions=20,
    ),
    "openai": Endpoint("https://api.openai.com/v1/decisions", "gpt-6-luna", ("OPENAI_API_KEY",), 0.1, dialect="openai"),
    "systemone": Endpoint("", "jev-latest"),
}


def endpoint_of(settings: JudgeSettings) -> Endpoint:
    usual = BACKENDS.get(settings.backend, BACKENDS["systemone"])
    price = settings.usd_per_million_tokens
    return structs.replace(
        usual,
        url=settings.url or usual.url,
        model=settings.model or usual.model,
        key_names=(settings.api_key_env,) if settings.api_key_env else usual.key_names,
        usd_per_million_tokens=usual.usd_per_million_tokens if price is None else price,
        max_questions=settings.max_questions or usual.max_questions,
    )
