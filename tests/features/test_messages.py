"""An error names its real cause, and does not repeat a long input."""

import numpy as np
import pytest
import scipy.sparse as sp
from rapidtfidf import (
    CountVectorizer,
    HashingVectorizer,
    TextVectorizer,
    TfidfTransformer,
    set_num_threads,
    set_sparse_interface,
)


@pytest.mark.parametrize("kind", [CountVectorizer, TextVectorizer])
@pytest.mark.parametrize(
    ("documents", "params", "blamed"),
    [
        (["fox", "hen"], {"ngram_range": (2, 2)}, {"ngram_range"}),
        (["the fox"], {"ngram_range": (2, 3), "stop_words": ["the"]}, {"ngram_range", "stop"}),
        (["fox"], {"analyzer": "char", "ngram_range": (4, 5)}, {"ngram_range"}),
        (["a b", "c"], {}, {"single letters", "token_pattern"}),
        (["fox"], {"token_pattern": r"\d+"}, {"token_pattern"}),
        ([" "], {"analyzer": "char_wb"}, {"white space"}),
        (["fox"], {"analyzer": lambda _: []}, {"analyzer"}),
    ],
)
def test_an_empty_vocabulary_is_blamed_on_the_settings_in_use(kind, documents, params, blamed):
    with pytest.raises(ValueError, match="empty vocabulary") as raised:
        kind(**params).fit(iter(documents))
    causes = ["ngram_range", "stop", "single letters", "token_pattern", "white space", "analyzer"]
    assert {cause for cause in causes if cause in str(raised.value)} == blamed


@pytest.mark.parametrize("count", [0.0, -2.0])
def test_a_count_without_a_logarithm_is_blamed_and_left_as_it_was(count):
    counts = sp.csr_matrix(([3.0, count], [0, 1], [0, 2]))
    with pytest.raises(ValueError, match=f"sublinear_tf.*{count}"):
        TfidfTransformer(sublinear_tf=True).fit(counts).transform(counts, copy=False)
    np.testing.assert_array_equal(counts.data, [3, count])


LONG = "x" * 100_000


@pytest.mark.parametrize(
    "call",
    [
        *(
            lambda name=name: HashingVectorizer(**{name: LONG}).transform(["fox"])
            for name in ("analyzer", "strip_accents", "stop_words", "norm")
        ),
        lambda: CountVectorizer().set_params(**{LONG: 1}),
        lambda: CountVectorizer().fit([[[[[LONG] * 9] * 9] * 9] * 9]),
        lambda: CountVectorizer().fit(["fox"]).top_terms([[1]], LONG),
        lambda: set_num_threads(LONG),
        lambda: set_sparse_interface(LONG),
    ],
)
def test_an_error_is_short(call):
    with pytest.raises(ValueError, match="xxx") as raised:
        call()
    assert len(str(raised.value)) < 1000


def test_the_warning_of_stray_stop_words_is_short():
    with pytest.warns(UserWarning, match="inconsistent") as caught:
        CountVectorizer(stop_words=[f"Word{n}" for n in range(10_000)]).fit(["fox"])
    assert len(str(caught[0].message)) < 1000
