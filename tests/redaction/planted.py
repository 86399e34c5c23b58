"""Secrets of every kind, made up at run time so that no scanner takes this file for a leak."""

import random
import string

from hypothesis import strategies as st

_UPPER = string.ascii_uppercase + string.digits
_MIXED = string.ascii_letters + string.digits
_ARMOUR = "RSA PRIVATE " + "KEY-----"

# The text around the secret, the secret's alphabet, and its length.
KINDS = (
    (f"-----BEGIN {_ARMOUR}\n{{lines}}\n-----END {_ARMOUR}", _MIXED + "+/", 1600),
    (f"-----BEGIN {_ARMOUR}\n{{lines}}", _MIXED + "+/", 640),
    ("sk-{}", _MIXED, 48),
    ("sk-ant-api03-{}", _MIXED + "_-", 95),
    ("apikey_{}", _MIXED, 32),
    ("ghp_{}", _MIXED, 36),
    ("github_pat_{}", _MIXED + "_", 82),
    ("AKIA{}", _UPPER, 16),
    ("xoxb-{}", _MIXED, 40),
    ("AIza{}", _MIXED + "_-", 35),
    ("eyJhbGciOiJIUzI1NiJ9.{}.c2ln", _MIXED + "_-", 1200),
    ("postgres://admin:{}@db.example/app", _MIXED + "!$%", 24),
    ("https://{}@git.example/repo.git", _MIXED, 40),
    ("Authorization: Bearer {}", _MIXED + "+/", 60),
    ("Authorization: Basic {}==", _MIXED, 30),
    ("DB_PASSWORD={}", _MIXED + "!#%^&*;,(", 20),
    ("export STRIPE_KEY='{}'", _MIXED, 30),
    ('"client_secret": "{}"', _MIXED + "~._-", 40),
    ('\\"accessToken\\":\\"{}\\"', _MIXED, 900),
    ("aws_secret_access_key = {}", _MIXED + "+/", 40),
    ("passwd: {}", _MIXED, 16),
    ("--api-key {}", _MIXED, 32),
    ("- name: SERVICE_TOKEN\n  value: {}", _MIXED, 32),
    ("<password>{}</password>", _MIXED, 18),
)


def plant(kind, seed):
    """The text to plant, and the secret in it."""
    template, alphabet, length = kind
    secret = "".join(random.Random(seed).choices(alphabet, k=length))
    lines = "\n".join(secret[at : at + 64] for at in range(0, length, 64))
    return template.format(secret, lines=lines), secret


def leaked(secret, text, run=8):
    """The first run of the secret that the text shows."""
    return next((piece for at in range(len(secret) - run + 1) if (piece := secret[at : at + run]) in text), None)


def padded(planted, before, after, filler="the quick brown fox\n"):
    return f"{(filler * before)[-before:] if before else ''} {planted} {(filler * after)[:after]}"


secrets = st.builds(plant, st.sampled_from(KINDS), st.integers(0, 10**6))
fillers = st.sampled_from(
    ["the quick brown fox\n", "one long line ", "\x1b[31mred\x1b[0m\r\n", "İşte\n", "a\x00\x00\x00"]
)
