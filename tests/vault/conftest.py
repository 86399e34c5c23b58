import pytest


@pytest.fixture
def root(home):
    (home / "vault").mkdir()
    return home / "vault"
