import pytest

from tests.vault.vaults import put
from touchjudge import Vault

NOTES = {
    "webhooks": "# Webhook retries\n\nThe provider sends a webhook again after 30 s. Reuse the idempotency key, or "
    "the customer is charged twice.",
    "pooling": "We run pgbouncer in transaction mode, so prepared statements fail in staging. Turn them off.",
    "deploy": "# Deploying\n\nTag the commit, wait for the image, then run make rollout. Never on a Friday.",
    "flaky": "# Flaky date tests\n\ntest_invoice_total fails near midnight UTC. Freeze the clock with time-machine.",
    "loader": "parseConfigFile swallows YAML errors and returns an empty dict, so a typo looks like a missing setting.",
    "packages": "The frontend uses pnpm. Running npm install there corrupts the lockfile.",
    "yedek": "# Veritabanı yedeği\n\nYedekler her gece üçte alınır ve otuz gün saklanır. Ayda bir deneriz.",
    "cache": "缓存失效策略：订单写入之后立即删除缓存，过期时间是五分钟。",
    "logs": "Журналы сервера хранятся четырнадцать дней, затем удаляются.",
    "timezone": "タイムゾーンは必ずUTCで保存し、表示するときに変換する。",
}
RELATED = [
    ("webhooks", "Why are some customers charged twice?"),
    ("webhooks", "Add retry handling to the webhook endpoint and write tests for it"),
    (
        "webhooks",
        "Support says that a few orders were duplicated last night. Look through the billing service, especially the "
        "webhook handler, work out whether retries could be responsible, and propose a patch with a regression test.",
    ),
    ("pooling", "what do we know about pgbouncer?"),
    ("pooling", "I get 'prepared statement already exists' from psycopg on staging, can you fix it"),
    ("deploy", "How do we deploy?"),
    ("deploy", "deploy the new version to production please"),
    ("flaky", "test_invoice_total failed again in CI, have a look"),
    ("flaky", "Fix the flaky test"),
    ("loader", "Refactor parseConfigFile so that it reports problems"),
    ("packages", "install lodash in the frontend"),
    ("yedek", "Veritabanının yedeklerini kaç gün saklıyoruz?"),
    ("yedek", "veritabani yedekleri ne zaman aliniyor"),
    ("cache", "订单缓存的过期时间是多少？"),
    ("logs", "Сколько дней мы храним журналы?"),
    ("timezone", "タイムゾーンはどう保存しますか"),
]
UNRELATED = [
    "yes, go ahead and commit that",
    "run the tests and fix any errors",
    "Rename the helper and update its callers",
    "Add a dark theme to the settings page",
    "Write a haiku about autumn",
    "Can you explain how this sorting algorithm works?",
    "The button is the wrong colour on mobile, and the image overflows its container",
    "Bu fonksiyonu daha okunur hale getir",
    "请把这个按钮改成蓝色",
    "ボタンの色を変えてください",
]


def fill(root, names):
    for name in names:
        put(root, f"notes/{name}.md", NOTES[name])
    return Vault(root)


@pytest.mark.parametrize(("name", "prompt"), RELATED)
def test_a_note_is_recalled_alone_and_among_others(root, name, prompt):
    for names in ([name], NOTES):
        assert [hit.path for hit in fill(root, names).recall(prompt)] == [f"notes/{name}.md"]


@pytest.mark.parametrize("prompt", UNRELATED)
def test_an_unrelated_prompt_recalls_nothing(root, prompt):
    for name in NOTES:
        assert fill(root, [name]).recall(prompt) == []


def test_daily_notes_are_searched_but_not_recalled(root):
    put(root, "daily/2025-01-01.md", NOTES["webhooks"])
    assert Vault(root).search("webhook retries")
    assert Vault(root).recall("webhook retries") == []


def test_a_hit_has_the_fitting_passage_with_secrets_masked(root):
    filler = "Lunch is served at noon in the big hall. " * 40
    put(root, "a.md", f"{filler}\n\n## Registry\n\nThe registry mirror takes token=abcd1234efgh.\n\n{filler}", id="n1")
    (hit,) = Vault(root).recall("How do I log in to the registry mirror?")
    assert hit.id == "n1"
    assert "registry mirror takes token=[redacted]" in hit.text


def test_the_one_fitting_passage_of_a_long_note_is_found(root):
    days = [f"## Day {number}\n\n" + "The registry was slow again. " * 15 for number in range(200)]
    days[150] += "Its mirror lost the certificate."
    put(root, "log.md", "\n\n".join(days))
    assert Vault(root).recall("registry mirror certificates")[0].text.startswith("## Day 150")
