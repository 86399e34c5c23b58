"""Secrets that are known by where they stand, and the ordinary text that looks like them."""

import pytest

from touchjudge.redaction import excerpt, redact

SECRET = "Zq8vLm3Xw7Rt"
DIFF = "diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -1,2 +1,2 @@\n"


@pytest.mark.parametrize(
    "text",
    [
        "mysql -u root -p{} shop",
        "mysqldump -h db -p'{}' shop",
        "docker login -u me -p {} registry.example",
        'sshpass -p "{}" ssh host',
        "redis-cli -h db -a {} ping",
        "openssl rsa -passin pass:{}",
        "gh secret set DEPLOY --body {}",
        "aws configure set aws_secret_access_key {}",
        "npm config set //registry.example/:_authToken {}",
        "ENV API_TOKEN {}",
        "db:\n  password: |\n    first line\n    {}\n  host: db",
        "smtp_pass: {}",
        "auth: {{ user: 'me', pass: '{}' }}",
        'os.getenv("SECRET", "{}")',
        "os.environ.get('DB_PASSWORD', default='{}')",
        'process.env.JWT_SECRET || "{}"',
        "${{API_TOKEN:-{}}}",
        "AccountName=shop;AccountKey={}==;EndpointSuffix=example",
        "CREATE USER me IDENTIFIED BY '{}';",
        DIFF + " PORT=80\n-DSN=old\n+DSN={}\n",
        "--- a/app/.env.local\n+++ /dev/null\n@@ -1 +0,0 @@\n-DSN={}",
        "SG.{0}{0}.{0}{0}",
        "dop_v1_{0}{0}{0}",
        "shpat_{0}{0}{0}",
        "hvs.{0}{0}",
    ],
)
def test_it_is_masked(text):
    assert SECRET not in redact(f"Before\n{text.format(SECRET)}\nAfter")
    assert redact(f"Before\n{text.format(SECRET)}\nAfter").endswith("After")


@pytest.mark.parametrize(
    "text",
    [
        "mysql -u root -p shop",
        "mkdir -p build && docker run -p 8080:80 app",
        'docker login -p "$TOKEN"',
        "Secretary: Jane",
        "SORT_KEY=created_at",
        "tests_pass: false",
        "--- PASS: TestLogin (0.00s)",
        "set password policy to strict",
        '["token", "parser"]',
        DIFF.replace(".env", ".env.example") + "+PORT=8080",
    ],
)
def test_it_stays(text):
    assert redact(text) == text


def test_a_cut_inside_a_long_diff_of_secrets_shows_none():
    text = "x\n" * 2000 + DIFF + "".join(f"+V{number}={SECRET}\n" for number in range(200))
    assert SECRET not in excerpt(text, 600)
