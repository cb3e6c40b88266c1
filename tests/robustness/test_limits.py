"""Input past a limit is refused by name, and extreme input below the limits gives the right result.

Work that grew faster than these inputs would not end within the time that a child process gets.
"""

import itertools

import numpy as np
import pytest
import rapidtfidf
from rapidtfidf import CountVectorizer, HashingVectorizer, TextVectorizer, TfidfVectorizer

from support.children import on_linux, run_apart
from support.generated import random_words
from support.memory import address_space, address_space_in_use


def test_a_document_of_two_gibibytes_is_refused_with_its_row():
    documents = ["red fox", "a" * 2**31]
    for call in TfidfVectorizer().fit, HashingVectorizer(analyzer="char").transform:
        with pytest.raises(ValueError, match="row 1 is too long: the limit is 2 GiB"):
            call(documents)


def refuse_what_would_grow_too_long():
    long_ligatures, words = "\ufdfa" * 70_000_000, "aa " * 100_000
    with address_space(address_space_in_use() + (1 << 30)):
        with pytest.raises(ValueError, match="at most 2 GiB"):
            CountVectorizer(strip_accents="unicode").fit([long_ligatures])
        for pattern, new in [("a", "b" * 20_000), ("", "b" * 20_000), (".+", r"\g<0>" * 10_000)]:
            growing = rapidtfidf.Cleaner().replace(pattern, new)
            for call in growing.transform, CountVectorizer(preprocessor=growing).fit:
                with pytest.raises(ValueError, match="at most 2 GiB"):
                    call(["red fox", words])
        for analyzer in "word", "char":
            with pytest.raises(ValueError, match=r"2\*\*31 - 1 terms"):
                CountVectorizer(analyzer=analyzer, ngram_range=(1, 100_000)).fit([words])
        for analyzer, text in [
            ("word", " ".join(random_words(10_000))),
            ("char", "é" * 5000),
            ("char_wb", " ".join(random_words(200, "a" * 490))),
        ]:
            for kind in CountVectorizer, HashingVectorizer:
                with pytest.raises(ValueError, match=r"n-grams.*2 GiB.*ngram_range"):
                    kind(analyzer=analyzer, ngram_range=(1, 10**9)).fit_transform([text])


@on_linux
def test_a_document_that_would_grow_past_a_limit_is_refused_before_it_takes_the_memory():
    run_apart(refuse_what_would_grow_too_long)


def test_endless_tokens_are_refused_at_the_limit_of_a_document():
    with pytest.raises(ValueError, match="at most 2 GiB"):
        CountVectorizer(analyzer=itertools.repeat).fit(["a" * 10**7])


def test_too_many_terms_are_refused_before_any_is_read():
    with pytest.raises(ValueError, match=r"at most 2\*\*30 terms"):
        CountVectorizer(vocabulary=range(2**30 + 1)).transform(["fox"])


def test_too_long_a_header_is_neither_written_nor_read(tmp_path):
    path = tmp_path / "model"
    with pytest.raises(ValueError, match="more than 100,000,000 bytes"):
        HashingVectorizer(analyzer="char", stop_words=["a" * 10**8]).save(path)
    HashingVectorizer().save(path)
    path.write_bytes((10**8 + 1).to_bytes(8, "little") + path.read_bytes()[8:])
    with pytest.raises(ValueError, match="more than 100,000,000 bytes"):
        rapidtfidf.load(path)


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("(?:ab){2048}", None),
        ("(?:ab){2049}", "more than 4,096 steps"),
        ("(?:ab){1,4000000000}", "more than 4,096 steps"),
        (r"\w" * 4100 + "|ab", "more than 4,096 steps"),
        ("(?:" * 41 + "ab" + ")+" * 41, "nesting more than 40 deep"),
    ],
    ids=["fits", "one step more", "counted", "long", "deep"],
)
def test_a_pattern_past_the_limits_is_left_to_re_by_name(pattern, reason):
    vectorizer = CountVectorizer(token_pattern=pattern)
    stages = {"tokenizer": f"token_pattern has {reason}, so Python's re runs it"} if reason else {}
    assert vectorizer.python_stages() == stages
    assert vectorizer.fit_transform(["ab" * 2049]).nnz == 1


def vectorize_one_huge_token(letter):
    token = letter * (20_000_000 // len(letter.encode()))
    for kind, parameters in [
        (TfidfVectorizer, {"strip_accents": "unicode", "stop_words": "english"}),
        (TfidfVectorizer, {"token_pattern": r"#\w+|\w+"}),
        (TextVectorizer, {"stemmer": "english", "segmenter": "script"}),
    ]:
        assert kind(**parameters).fit([token]).vocabulary_ == {token.lower(): 0}
    pairs = CountVectorizer(ngram_range=(2, 2)).fit_transform([f"{token} {token} {token}"])
    assert pairs.data.tolist() == [2]
    for analyzer, padding in ("char", 0), ("char_wb", 2):
        grams = CountVectorizer(analyzer=analyzer, ngram_range=(3, 3)).fit_transform([token])
        assert grams.sum() == len(token) + padding - 2
    assert HashingVectorizer().transform([token]).nnz == 1


@pytest.mark.parametrize("letter", ["A", "Ж"])
def test_one_token_of_twenty_megabytes(letter):
    run_apart(vectorize_one_huge_token, letter)


def lower_sigmas_that_lie_far_apart():
    # Whether a sigma ends a word depends on the nearest letters, past any number of apostrophes.
    text = "Σ" * 10**6 + ("Σ" + "'" * 10**6) * 10
    assert CountVectorizer(token_pattern=".+").fit([text]).vocabulary_ == {text.lower(): 0}


def test_sigmas_that_lie_far_apart():
    run_apart(lower_sigmas_that_lie_far_apart)


def vectorize_words_with_one_prefix():
    documents, vectorizer = random_words(1_000_000, "prefix" * 30), CountVectorizer()
    matrix = vectorizer.fit_transform(documents)
    terms = vectorizer.get_feature_names_out()
    assert (matrix.sum(), len(terms)) == (1_000_000, 1_000_000)
    assert (terms[:-1] < terms[1:]).all()
    assert terms[matrix[-1].indices].tolist() == sorted(documents[-1].split())


def test_a_million_tokens_that_share_a_long_prefix():
    run_apart(vectorize_words_with_one_prefix)


def vectorize_empty_documents():
    documents = [""] * 10_000_000 + ["fox"]
    for vectorizer in TfidfVectorizer(), TextVectorizer(ngram_range=(1, 2)), HashingVectorizer():
        matrix = vectorizer.fit_transform(documents)
        assert np.flatnonzero(matrix.indptr).tolist() == [10_000_001]


def test_ten_million_empty_documents():
    run_apart(vectorize_empty_documents)


@pytest.mark.parametrize("kind", [CountVectorizer, HashingVectorizer])
def test_terms_too_long_to_go_in_batches_fall_in_their_rows(kind):
    long = "".join(random_words(20_000))
    documents, size = ["", long, "fox", long[:-10], ""], 19_600
    grams = [
        [" ".join(words[at : at + size]) for at in range(len(words) - size + 1)]
        for words in map(str.split, documents)
    ]
    expected = kind(analyzer=lambda row: grams[row]).fit_transform(range(5))
    assert (kind(ngram_range=(size, size)).fit_transform(documents) != expected).nnz == 0
