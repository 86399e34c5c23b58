import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.redaction.planted import KINDS, fillers, leaked, padded, plant, secrets
from touchjudge.redaction import CUT, MASK, excerpt, excerpt_all, is_secret_file, masked_as_in, quote, redact, remember


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind[0][:20])
def test_no_cut_lets_a_secret_through(kind):
    planted, secret = plant(kind, 1)
    for distance in range(0, 430, 7):
        assert not leaked(secret, excerpt(padded(planted, distance, 3000), 600))
        assert not leaked(secret, excerpt(padded(planted, 3000, distance), 600))


@given(secrets, st.integers(0, 6000), st.integers(0, 6000), st.sampled_from([40, 200, 600, 4000]), fillers)
def test_a_secret_is_masked_wherever_it_sits(planted, before, after, limit, filler):
    short = excerpt(padded(planted[0], before, after, filler), limit)
    assert not leaked(planted[1], short)
    assert len(short) <= limit


@given(secrets, st.integers(-100, 1500), st.integers(1, 700), fillers)
def test_a_kept_span_may_start_or_end_inside_a_secret(planted, offset, length, filler):
    text, start = padded(planted[0], 9000, 9000, filler), 9000 + offset
    short = excerpt(text, 4000, keep=(start, start + length))
    assert not leaked(planted[1], short)
    assert len(short) <= 4000


@given(secrets, st.integers(0, 200), st.integers(1, 300))
def test_a_quote_that_was_cut_first_is_masked_by_its_source(planted, start, length):
    text = padded(planted[0], 30, 30)
    assert not leaked(planted[1], masked_as_in(text, quote(text[start : start + length], 400)))


def test_masks_that_shorten_the_head_do_not_pull_in_a_secret_from_further_on():
    key, _ = plant(KINDS[10], 1)
    url, password = plant(KINDS[11], 2)
    for gap in range(0, 3300, 13):
        assert not leaked(password, excerpt(f"{key} " + padded(url, gap, 20_000), 4000))


def test_a_quote_with_no_secret_in_it_stays_as_it_is():
    assert masked_as_in("a parseDate(v2) FAILED password=hunter22", "parseDate(v2) FAILED") == "parseDate(v2) FAILED"


def test_the_kept_span_survives_with_the_head_and_the_tail():
    text = "first " + "a " * 9000 + "the suspect part" + " b" * 9000 + " last"
    start = text.index("the suspect")
    head, middle, tail = excerpt(text, 4000, keep=(start, start + 16)).split(CUT)
    assert (head[:5], middle, tail[-4:]) == ("first", "the suspect part", "last")


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ('{{"log":"line\\nsk-{}"}}', "abcd-efgh-ijkl-mnop-qrst"),
        ("gh\x1b[01;31mp_\x1b[m{}", "A1b2C3d4E5f6G7h8I9j0K1l2"),
        ("mysql://root:{}@db/app", "p@ss/w0rd!x"),
        ("mysql://root:{}@db/app", "open@sesame99"),
        ("redis://:{}@cache", "hunter2hunter2"),
        ("password: {}", "correct horse battery staple"),
        ("password = {}", "mysecretphrase"),
        ("password = {}", "12345678"),
        ("password: {}", "Xk(9aaQ)z77"),
        ("API_TOKEN={}", "abcdefgh"),
        ("password: str = '{}'", "hunter2hunter2"),
        ('os.environ["API_TOKEN"] = "{}"', "a1b2c3d4e5"),
        ('"password": "{}"', 'ab\\"cdefghijk'),
        ('"api_keys": [\n  "{}"]', "a1b2c3d4e5"),
        ('{{"name":"DB_PASSWORD","value":"{}"}}', "a1b2c3d4e5"),
        ("**API key:** {}", "a1b2c3d4e5"),
        ("X-Api-Key: {}", "a1b2c3d4e5"),
        ("https://api.example/v1?access_token={}", "a1b2c3d4e5"),
        ("curl -s -u me:{} https://api.example", "a1b2c3d4e5"),
        ("Set-Cookie: session={}; Path=/", "a1b2c3d4e5"),
        ("./app/.env.local:3:PLAIN={}", "a1b2c3d4e5"),
        ("{}\nAbCd==\n-----END PRIVATE " + "KEY-----", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC"),
    ],
)
def test_secrets_as_they_really_turn_up(template, secret):
    assert not leaked(secret, quote(template.format(secret)), run=5)


@pytest.mark.parametrize(
    "text",
    [
        "max_tokens = 4096",
        "MAX_TOKENS=4096",
        '{"input_tokens":123456,"next":"page"}',
        "token = get_token()",
        "token = await fetchToken(user)",
        'password = os.environ["DB_PASSWORD"]',
        "const apiKey = process.env.API_KEY;",
        "self.token = token",
        "login(password=password, api_key=account.api_key)",
        "def login(password: str, token: Optional[str] = None):",
        "API_KEY=${API_KEY} GH_TOKEN=$GH_TOKEN",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "if token == expected_token:",
        'tokenizer = "bert-base-uncased"',
        "SyntaxError: Unexpected token: import",
        "tests/test_token.py::test_refresh_token PASSED",
        "src/auth/token.py:41: error: Missing return",
        "src/secrets.ts:12:5 - error TS2304",
        "12 passed, 1 failed; key=value pass: 1234",
        "Basic authentication and the bearer token",
        "task-management-system-overview",
        "http://localhost:8080/users/me@example.org",
        "docker login --password-stdin registry.example",
        'if line.startswith("-----BEGIN PRIVATE " + "KEY-----"):',
    ],
)
def test_code_and_prose_stay_readable(text):
    assert redact(text) == text


@given(secrets)
def test_masking_twice_changes_nothing(planted):
    once = redact(padded(planted[0], 30, 30))
    assert redact(once) == once


@given(st.text(), st.integers(10, 300))
def test_any_text_gives_a_printable_excerpt_within_the_limit(text, limit):
    short = excerpt(text * 30, limit)
    assert len(short) <= limit
    assert "\x1b" not in short


def test_data_is_masked_by_its_keys_at_any_depth():
    given = {
        "auth": {"credentials": {"pin": "a1b2c3"}},
        "env": [{"name": "DB_PASSWORD", "value": "a1b2c3"}],
        "tokens": 7,
    }
    masked = {"auth": {"credentials": {"pin": MASK}}, "env": [{"name": "DB_PASSWORD", "value": MASK}], "tokens": 7}
    assert excerpt_all(given, 200) == masked


def test_the_judges_own_key_is_masked_whatever_its_shape():
    assert MASK not in quote("it is shapeless0words0only.")
    remember("shapeless0words0only")
    assert quote("it is shapeless0words0only.") == f"it is {MASK}."


@pytest.mark.parametrize(
    "path",
    ".env app/.env.local prod.env .env* .envrc a/b.pem tls.KEY c.p12 c.pfx ~/.ssh/id_rsa ~/.ssh/id_work .netrc".split(),
)
def test_files_of_secrets(path):
    assert is_secret_file(path)


@pytest.mark.parametrize("path", ".env.example .env.local.sample process.env id_rsa.pub keys.py credentials.py".split())
def test_files_that_only_look_like_them(path):
    assert not is_secret_file(path)
