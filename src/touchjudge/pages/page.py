"""Renders a template with its style and script inline, under a policy that lets nothing else load or run."""

import base64
import hashlib
from datetime import UTC, datetime
from pathlib import Path

import jinja2

from touchjudge import __version__
from touchjudge.errors import InputError
from touchjudge.files import check_output, replace_text
from touchjudge.text import plural

_TEMPLATES = Path(__file__).with_name("templates")


def check_page(path: Path) -> None:
    """With the page's name forgotten, a shell's glob puts a transcript in its place."""
    check_output(path, "a web page", lambda start: start[:20].lower().startswith(("<!doctype html", "<html")))


def write_page(path: Path, name: str, scripts: tuple[str, ...] = (), **values: object) -> None:
    style = (_TEMPLATES / "page.css").read_text("utf-8")
    script = "\n".join((_TEMPLATES / each).read_text("utf-8") for each in ("theme.js", *scripts))
    policy = f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters["plural"] = plural
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    made = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
    page = environment.get_template(name).render(
        style=style, script=script, policy=policy, version=__version__, made=made, **values
    )
    try:
        replace_text(path, page)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error


def _source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
