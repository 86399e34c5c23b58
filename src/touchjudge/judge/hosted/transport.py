"""One POST, with its retries inside one deadline."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache, partial

import httpx
import stamina
from stamina.instrumentation import RetryDetails, get_on_retry_hooks, set_on_retry_hooks

from touchjudge import __version__
from touchjudge.judge.hosted.breaker import LONGEST_PAUSE
from touchjudge.judge.hosted.threads import start
from touchjudge.judge.protocol import JudgeError
from touchjudge.redaction import quote

ATTEMPTS = 3
MAX_REPLY_BYTES = 4 * 2**20
_LONGEST_BACKOFF = 0.4
_LASTING = {
    401: "the key was refused",
    402: "the account is out of credit",
    403: "the key is not allowed to do this",
    404: "there is no such endpoint or model",
}
_PASSING = {408: "the request timed out", 429: "the rate limit is reached", 529: "the service is overloaded"}


class _TransientError(JudgeError):
    """Another attempt may work, after `pause` seconds if the server named a time."""


def post(url: str, body: bytes, key: str, seconds: float) -> bytes:
    deadline = time.monotonic() + seconds
    # The library's timeouts hold for each read alone, and not at all for a name lookup.
    exchange = start(partial(_with_retries, url, body, key, deadline))
    try:
        return exchange.result(seconds)
    except TimeoutError:
        raise JudgeError(f"no answer came within {seconds:g} s") from None


def _with_retries(url: str, body: bytes, key: str, deadline: float) -> bytes:
    def backoff(error: BaseException) -> bool | float:
        if not isinstance(error, _TransientError):
            return False
        return time.monotonic() + (error.pause or _LONGEST_BACKOFF) < deadline and (error.pause or True)

    _keep_retries_quiet()
    retrying = stamina.RetryingCaller(
        attempts=ATTEMPTS, timeout=None, wait_initial=0.1, wait_jitter=0.05, wait_max=_LONGEST_BACKOFF
    )
    return retrying(backoff, _attempt, url, body, key, deadline)


def _attempt(url: str, body: bytes, key: str, deadline: float) -> bytes:
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
    try:
        client = _client(local=httpx.URL(url).host in ("localhost", "127.0.0.1", "::1"))
        patience = max(deadline - time.monotonic(), 0) + 0.1
        with client.stream("POST", url, content=body, headers=headers, timeout=patience) as response:
            received = _read(response, deadline)
    except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
        raise JudgeError(f"judge.url cannot be used: {error}", LONGEST_PAUSE) from None
    except httpx.HTTPError as error:
        raise _TransientError(f"the connection failed ({type(error).__name__}: {error})") from None
    if not response.is_success:
        said = received.decode(errors="replace")
        raise _refusal(response, quote(said.replace(key, "[key]") if key else said, 200))
    return received


def _read(response: httpx.Response, deadline: float) -> bytes:
    received = bytearray()
    for chunk in response.iter_bytes():
        received += chunk
        if len(received) > MAX_REPLY_BYTES:
            raise JudgeError(f"the reply is larger than the limit of {MAX_REPLY_BYTES:,} bytes")
        if time.monotonic() > deadline:
            raise JudgeError("the reply did not end in time")
    return bytes(received)


def _refusal(response: httpx.Response, said: str) -> JudgeError:
    status = response.status_code
    detail = f"(HTTP {status}) {said}".rstrip()
    if 300 <= status < 400:
        return JudgeError(f"the server redirects, and a redirect is never followed (HTTP {status})", LONGEST_PAUSE)
    if status in _LASTING:
        return JudgeError(f"{_LASTING[status]} {detail}", LONGEST_PAUSE)
    if status in _PASSING or status >= 500:
        return _TransientError(f"{_PASSING.get(status, 'the server failed')} {detail}", _retry_after(response.headers))
    return JudgeError(f"the request was rejected {detail}")


def _retry_after(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return 0.0


@cache
def _client(*, local: bool) -> httpx.Client:
    """Kept for the life of the process, so that a daemon reuses its connections. No proxy sees local traffic."""
    return httpx.Client(
        headers={"User-Agent": f"touchjudge/{__version__}"}, follow_redirects=False, trust_env=not local
    )


@cache
def _keep_retries_quiet() -> None:
    """stamina logs each retry with its arguments, the key among them. Other code in the process keeps its log."""
    hooks = get_on_retry_hooks()

    def unless_ours(details: RetryDetails) -> None:
        for hook in () if isinstance(details.caused_by, JudgeError) else hooks:
            hook(details)

    set_on_retry_hooks([unless_ours])
