import pytest
from hypothesis import given
from hypothesis import strategies as st

from touchjudge.detectors.claims.reading.features import words_of
from touchjudge.detectors.claims.reading.model import predict, success, weights


@pytest.mark.parametrize(
    ("clause", "is_success"),
    [
        ("the thumbnails come out correctly again", True),
        ("every invoice reached the archive intact", True),
        ("i renamed the thumbnail worker", False),
        ("the thumbnails are still broken", False),
        ("each invoice has a number and a date", False),
    ],
)
def test_sentences_that_it_was_not_fitted_on(clause, is_success):
    assert (success(predict(words_of(clause))) > 0.5) == is_success


def test_every_feature_has_a_weight_for_each_label():
    model = weights()
    assert {len(model.bias), *map(len, model.features.values())} == {len(model.labels)}


@given(st.text(max_size=300))
def test_any_text_gets_probabilities(text):
    assert sum(predict(words_of(text)).values()) == pytest.approx(1)
