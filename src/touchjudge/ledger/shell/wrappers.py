"""Programs that only run another program."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple


class _Wrapper(NamedTuple):
    valued: str = ""
    """Options that take the next word."""
    operands: int = 0
    """Words between the options and the wrapped program."""


_CONTAINER = _Wrapper("-e --env -u --user -w --workdir -v --volume -p --name --network --entrypoint --platform", 1)
_WRAPPERS = {
    "sudo": _Wrapper("-u -g -C -D"),
    "env": _Wrapper("-u -C"),
    "nice": _Wrapper("-n"),
    "timeout": _Wrapper("-s -k --signal --kill-after", 1),
    "gtimeout": _Wrapper("-s -k", 1),
    "xargs": _Wrapper("-n -I -P -L -d -a"),
    "watch": _Wrapper("-n"),
    "npx": _Wrapper("-p --package -w --workspace"),
    "uvx": _Wrapper("--from --with -p --python"),
    "uv run": _Wrapper("--with --extra --group -p --python --project --directory --package --env-file"),
    "conda run": _Wrapper("-n -p --name"),
    "coverage run": _Wrapper("--source --rcfile"),
    "pnpm exec": _Wrapper("--filter -F -C"),
    **dict.fromkeys(("docker exec", "docker run", "podman exec", "podman run"), _CONTAINER),
    **dict.fromkeys(
        ("docker compose exec", "docker compose run", "docker-compose exec", "docker-compose run"), _CONTAINER
    ),
    **dict.fromkeys(
        re.split(
            ", *",
            "time, nohup, exec, command, builtin, stdbuf, xvfb-run, cross-env, dotenv, rtk, corepack, bunx, pnpx, "
            "bun x, npm exec, pnpm dlx, yarn dlx, yarn exec, poetry run, pipenv run, pdm run, hatch run, rye run, "
            "pipx run, pixi run, bundle exec, mise exec, mise x, composer exec, go tool",
        ),
        _Wrapper(),
    ),
}
_FIRST_WORDS = frozenset(name.split()[0] for name in _WRAPPERS)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*|py")


@lru_cache(maxsize=256)
def bare_name(word: str) -> str:
    name = word.lstrip("\\").replace("\\", "/").rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")
    name = name.partition("@")[0] or name
    return "python" if name.startswith("py") and _PYTHON.fullmatch(name) else name


def unwrap(words: Sequence[str]) -> tuple[tuple[str, ...], Sequence[str]]:
    """The wrappers' names, and the words of the command inside them."""
    wrappers: list[str] = []
    while len(wrappers) < 8 and (inner := _inside(bare_name(words[0]), words)):
        wrappers += [bare_name(words[0]), *["python3"] * (words[0] == "python3")]
        words = inner
    return tuple(wrappers), words


def _inside(name: str, words: Sequence[str]) -> Sequence[str]:
    if name == "python" and "-m" in words[1:4]:
        at = words.index("-m")
        return words[at + 1 :] if not any(word.endswith(".py") for word in words[1:at]) else ()
    if name not in _FIRST_WORDS or (name == "command" and ("-v" in words[1:2] or "-V" in words[1:2])):
        return ()
    for length in (3, 2, 1):
        if (wrapper := _WRAPPERS.get(" ".join((name, *words[1:length])))) is not None:
            return _after_options(wrapper, words[length:])
    return ()


def _after_options(wrapper: _Wrapper, words: Sequence[str]) -> Sequence[str]:
    at, operands, valued = 0, wrapper.operands, wrapper.valued.split()
    while at < len(words):
        if words[at].startswith("-") or _ASSIGNMENT.match(words[at]):
            at += 2 if words[at] in valued else 1
        elif operands:
            at, operands = at + 1, operands - 1
        else:
            break
    return words[at:]
