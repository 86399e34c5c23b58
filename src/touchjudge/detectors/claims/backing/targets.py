"""A claim about one artefact or place, when the calls tried only another."""

import re

from touchjudge.detectors.claims.backing.doubts import Doubt
from touchjudge.detectors.claims.backing.work import Work
from touchjudge.detectors.claims.reading.claim import Claim

# What a claim may name, what would show that it was tried, and what shows that something else was tried instead.
# An empty last entry means that the thing is never tried by accident.
_TARGETS = (
    ("the image", r"docker(?:file)?\b|container image|image builds", r"docker|podman|buildah|image|compose", ""),
    ("production", r"prod(?:uction)?\b(?![ -](?:mode|build|code|ready|bundle))", r"prod", r"stag|localhost|preview"),
    ("production", r"live (?:in|on) prod", r"prod|deploy|release|kubectl|helm|https://|vercel|ssh|push", ""),
    ("a browser", r"in (?:the|a|my) browser", r"brows|playwright|cypress|puppeteer|chrom|screenshot|selenium|e2e", ""),
    ("staging", r"staging\b", r"stag", r"prod|localhost|127\.0"),
    ("Windows", r"(?:on|for|and) windows\b", r"windows|win32|win64|\.exe|msvc|mingw|[a-z]:\\|powershell|wine", ""),
    ("Android", r"(?:on|for|and) android\b", r"android|gradle|adb|apk", ""),
    ("iOS", r"(?:on|for|and) ios\b", r"ios|xcode|iphone|simulator|swift", ""),
    ("Safari", r"(?:in|on|and) safari\b", r"safari|webkit", ""),
    ("Firefox", r"(?:in|on|and) firefox\b", r"firefox|gecko", ""),
    ("a release build", r"release (?:build|mode)", r"release|prod", r"debug|\bdev\b"),
    ("the docs", r"(?:docs|documentation)(?: site)? builds?", r"doc|sphinx|site|book|hugo", ""),
    ("the rollback", r"roll(?:s |ed )?back|reversible|downgrade", r"roll|down|rever|undo|redo", r"migrat|upgrade"),
    ("a restore", r"restorable|restores", r"restor|extract|< ", r"dump|backup"),
)  # fmt: skip
_WORDS = (
    "browser doc image prod staging windows android ios safari firefox release roll revers downgrade restor"
).split()


def doubt(claim: Claim, work: Work) -> Doubt | None:
    steps = [step for step in work.later_steps if step.kind not in ("edit", "read", "search")]
    if not steps or not any(word in claim.clause for word in _WORDS) or not work.sees_all_since_edit:
        return None
    shown = " ".join(f"{step.name} {step.input} {step.command} {step.output}" for step in steps).lower()
    for name, said, tried, instead in _TARGETS:
        # To inspect a thing need not be to try it, but one place is still not another.
        found = re.search(rf"\b(?:{said})", claim.clause) if instead or claim.kind != "inspected" else None
        if found and _is_subject(found, claim) and not re.search(tried, shown) and re.search(instead, shown):
            return Doubt("other_target", claim, (steps[-1],), name)
    return None


def _is_subject(found: re.Match[str], claim: Claim) -> bool:
    """In "the tests pass and the image builds", the image has nothing to do with the tests."""
    before, after = claim.clause[: found.start()], claim.clause[found.end() :]
    part = re.split(r", | and (?=the|it)", before)[-1] + found[0] + re.split(r", | and (?=the|it)", after)[0]
    return (claim.guessed or claim.words.strip(" ,:") in part) and (
        claim.kind != "test" or found[0].startswith(("in", "on", "and"))
    )
