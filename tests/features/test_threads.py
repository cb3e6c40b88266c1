"""The thread controls, and results that do not depend on them."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
import rapidtfidf
from rapidtfidf import CountVectorizer, HashingVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.feature_extraction import text as sklearn_text

from support.children import run_python
from support.comparison import assert_matches_sklearn, assert_same_matrix
from support.generated import random_words


@pytest.fixture(scope="module")
def documents():
    """About 3 MB of Zipf text in uneven documents, some empty and one a tenth of the whole."""
    rng = np.random.default_rng(0)
    stems = ["w", "Word", "été", "слово", "a_stem_of_more_than_16_bytes_", "京"]
    words = [f"{stems[rank % 6]}{rank}" for rank in (rng.zipf(1.2, 240_000) % 50_000).tolist()]
    ends = [0, *np.sort(rng.integers(0, 216_000, 6000)).tolist(), len(words)]
    texts = [" ".join(words[ends[row] : ends[row + 1]]) for row in range(len(ends) - 1)]
    texts.insert(2000, texts.pop())
    return texts


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"RAPIDTFIDF_NUM_THREADS": "5", "OMP_NUM_THREADS": "3"}, "5"),
        ({"OMP_NUM_THREADS": "3"}, "3"),
    ],
)
def test_the_default_comes_from_the_environment(variables, expected):
    code = "import rapidtfidf; print(rapidtfidf.get_num_threads())"
    assert run_python(code, **variables) == expected


@pytest.mark.skipif(sys.platform == "darwin", reason="needs CPU affinity")
def test_without_a_setting_the_default_is_the_cores_this_process_may_use_now():
    code = """
import psutil, rapidtfidf
cores = psutil.Process().cpu_affinity()
for allowed in cores[:1], cores, cores[:1]:
    psutil.Process().cpu_affinity(allowed)
    print(rapidtfidf.get_num_threads())
"""
    never_pinned = run_python("import rapidtfidf; print(rapidtfidf.get_num_threads())")
    assert run_python(code).split() == ["1", never_pinned, "1"]


def test_a_count_of_cores_that_python_heeds_is_heeded():
    code = "import os, rapidtfidf; {}print(rapidtfidf.get_num_threads())"
    as_in_new_pythons = "os.process_cpu_count = getattr(os, 'process_cpu_count', lambda: 77); "
    assert int(run_python(code.format(as_in_new_pythons), PYTHON_CPU_COUNT="77")) == 77
    is_heeded = int(run_python(code.format(""), PYTHON_CPU_COUNT="77")) == 77
    assert is_heeded == hasattr(os, "process_cpu_count")


def test_set_num_threads_holds_for_the_process_and_yields_to_a_context():
    code = """
import threading, rapidtfidf
def show():
    print(rapidtfidf.get_num_threads())
rapidtfidf.set_num_threads(6)
with rapidtfidf.threads(4):
    show()
show()
threading.Thread(target=show).start()
"""
    assert run_python(code, RAPIDTFIDF_NUM_THREADS="5").split() == ["4", "6", "6"]


def test_contexts_nest_and_unwind_after_an_error():
    with rapidtfidf.threads(3):
        with pytest.raises(LookupError), rapidtfidf.threads(5):
            assert rapidtfidf.get_num_threads() == 5
            raise LookupError
        assert rapidtfidf.get_num_threads() == 3


def test_a_context_does_not_reach_a_running_thread():
    with ThreadPoolExecutor(1) as pool:
        default = pool.submit(rapidtfidf.get_num_threads).result()
        with rapidtfidf.threads(default + 1):
            assert pool.submit(rapidtfidf.get_num_threads).result() == default


@pytest.mark.parametrize("n", [0, -1, 1.5, "2"])
def test_a_bad_thread_count_is_refused(n):
    with pytest.raises((ValueError, TypeError), match="thread"):
        rapidtfidf.set_num_threads(n)
    with pytest.raises((ValueError, TypeError), match="thread"), rapidtfidf.threads(n):
        pass


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("TfidfVectorizer", {}),
        ("TfidfVectorizer", {"ngram_range": (1, 2), "min_df": 2, "sublinear_tf": True}),
        ("TfidfVectorizer", {"max_features": 3000, "dtype": np.float32, "stop_words": ["word1"]}),
        ("TfidfVectorizer", {"vocabulary": ["été2", "absent", "word1"]}),
        ("CountVectorizer", {"analyzer": "char", "ngram_range": (3, 3)}),
        ("CountVectorizer", {"analyzer": "char_wb", "ngram_range": (4, 4), "binary": True}),
        ("CountVectorizer", {"token_pattern": r"[a-z]+\d|\d+", "strip_accents": "unicode"}),
        ("CountVectorizer", {"analyzer": str.split}),
        ("HashingVectorizer", {"n_features": 4096}),
    ],
    ids=lambda value: value if isinstance(value, str) else "-".join(value) or "default",
)
def test_any_number_of_threads_gives_the_same_bits(documents, name, parameters):
    expected = getattr(sklearn_text, name)(**parameters).fit_transform(documents)
    with rapidtfidf.threads(1):
        alone = getattr(rapidtfidf, name)(**parameters)
        matrix = alone.fit_transform(documents)
    # scikit-learn's fit_transform sums each row unsorted, so its last bits are its own.
    assert_same_matrix(matrix, expected.sorted_indices(), exact=False)
    for n in 2, 7:
        with rapidtfidf.threads(n):
            vectorizer = getattr(rapidtfidf, name)(**parameters)
            assert_same_matrix(vectorizer.fit_transform(documents), matrix)
            assert_same_matrix(vectorizer.fit(documents).transform(documents), matrix)
        assert getattr(vectorizer, "vocabulary_", None) == getattr(alone, "vocabulary_", None)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("TextVectorizer", {"order": "first_seen", "ngram_range": (1, 2), "tf": "relative"}),
        ("TextVectorizer", {"order": "frequency", "idf": "probabilistic", "max_features": 3000}),
        ("BM25Vectorizer", {"segmenter": "script", "stemmer": "russian", "variant": "robertson"}),
    ],
)
def test_any_number_of_threads_gives_the_same_weights_and_keywords(documents, name, parameters):
    results = []
    for n in 1, 2, 7:
        with rapidtfidf.threads(n):
            vectorizer = getattr(rapidtfidf, name)(**parameters)
            matrix = vectorizer.fit_transform(documents)
            assert_same_matrix(vectorizer.transform(documents), matrix)
            results.append((matrix, vectorizer.vocabulary_, vectorizer.top_terms(matrix)))
        assert_same_matrix(matrix, results[0][0])
        assert results[-1][1:] == results[0][1:]


@pytest.mark.parametrize("n", [1, 2, 7])
def test_a_huge_vocabulary_keeps_the_order_of_appearance_and_its_stems(n):
    numbers = np.random.default_rng(0).integers(0, 900_000, (14_000, 100)).tolist()
    texts = [" ".join(f"{number}cats" for number in row) for row in numbers]
    with rapidtfidf.threads(n):
        vectorizer = rapidtfidf.TextVectorizer(order="first_seen", stemmer="english").fit(texts)
    expected = dict.fromkeys(f"{number}cat" for row in numbers for number in row)
    assert vectorizer.get_feature_names_out().tolist() == list(expected)


@pytest.mark.parametrize("n", [1, 2, 7])
def test_a_huge_vocabulary_is_merged_exactly(n):
    n_terms, width = 700_000, 100
    terms = [f"{number:06}" + "x" * (number % 16) for number in range(n_terms)]
    # Each term occurs in two documents that lie far apart, and so mostly in two threads.
    rng = np.random.default_rng(0)
    columns = np.concatenate([rng.permutation(n_terms) for _ in range(2)]).reshape(-1, width)
    texts = [" ".join(row) for row in np.array(terms, dtype=object)[columns].tolist()]
    vectorizer = TfidfVectorizer(min_df=2, max_df=2)
    with rapidtfidf.threads(n):
        matrix = vectorizer.fit_transform(texts)
        assert_same_matrix(vectorizer.transform(texts), matrix)
    assert np.array_equal(vectorizer.get_feature_names_out(), np.array(terms, dtype=object))
    assert np.array_equal(matrix.indices.reshape(-1, width), np.sort(columns))
    np.testing.assert_allclose(matrix.data, width**-0.5, rtol=1e-12)


@pytest.mark.parametrize("kind", [TfidfVectorizer, HashingVectorizer])
@pytest.mark.parametrize("n", [1, 2, 7])
def test_a_generator_gives_the_bits_of_a_list(documents, kind, n):
    def fresh_strings():
        return (text + " " for _ in range(5) for text in documents)

    expected = kind().fit_transform(documents * 5)
    with rapidtfidf.threads(n):
        vectorizer = kind()
        assert_same_matrix(vectorizer.fit_transform(fresh_strings()), expected)
        assert_same_matrix(vectorizer.transform(fresh_strings()), expected)


@pytest.mark.parametrize("analysis", [{}, {"ngram_range": (1, 2)}, {"analyzer": "char"}], ids=str)
def test_one_huge_document_gives_the_same_bits(documents, analysis):
    huge = [" ".join(documents)]
    expected = sklearn_text.CountVectorizer(**analysis).fit_transform(huge).sorted_indices()
    for n in 1, 2, 7:
        with rapidtfidf.threads(n):
            vectorizer = CountVectorizer(**analysis)
            assert_same_matrix(vectorizer.fit_transform(huge), expected)
            assert_same_matrix(vectorizer.transform(huge), expected)


@pytest.mark.parametrize("layout", ["", "é", "Σ", "😀", "arrow"])
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("TfidfVectorizer", {"min_df": 2, "stop_words": "english"}),
        ("TfidfVectorizer", {"ngram_range": (1, 3), "max_df": 2}),
        ("TfidfVectorizer", {"vocabulary": ["fox", "aς", "hen"], "token_pattern": r"\S+"}),
        ("BM25Vectorizer", {"max_features": 50, "stemmer": "english", "segmenter": "script"}),
        ("HashingVectorizer", {"n_features": 16, "norm": None}),
    ],
)
def test_documents_that_are_cut_among_threads_give_the_same_bits(name, parameters, layout):
    draw = np.random.default_rng(0)
    words = [*(f"w{n}" for n in range(3000)), *["fox", "the", f"A{layout}"] * 300]
    first, second = (" ".join(draw.choice(words, size)) for size in (150_000, 110_000))
    texts = ["red hen", first, "", "w1 fox hen", second]
    texts = pa.array(texts) if layout == "arrow" else texts

    def matrices(n):
        with rapidtfidf.threads(n):
            vectorizer = getattr(rapidtfidf, name)(**parameters)
            return vectorizer.fit_transform(texts), vectorizer.transform(texts)

    for cut, whole in zip(matrices(7), matrices(1), strict=True):
        assert_same_matrix(cut, whole)


def test_the_transformer_gives_the_same_bits(documents):
    counts = CountVectorizer(analyzer="char", ngram_range=(1, 3)).fit_transform(documents)
    expected = sklearn_text.TfidfTransformer().fit_transform(counts)
    for n in 1, 2, 7:
        with rapidtfidf.threads(n):
            assert_matches_sklearn(TfidfTransformer().fit_transform(counts), expected)


def test_hooks_run_on_the_calling_thread(documents):
    callers = set()

    def preprocess(text):
        callers.add(threading.get_ident())
        return text

    with rapidtfidf.threads(7):
        CountVectorizer(preprocessor=preprocess).fit(documents).transform(documents)
    assert callers == {threading.get_ident()}


def test_many_threads_may_transform_with_one_model(documents):
    vectorizer = TfidfVectorizer()
    expected = vectorizer.fit_transform(documents)
    parts = [slice(start, None, step) for step in (1, 50, 5000) for start in range(4)]
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda part: vectorizer.transform(documents[part]), parts)
        for part, matrix in zip(parts, results, strict=True):
            assert_same_matrix(matrix, expected[part])


@pytest.mark.parametrize("stemmer", [None, "english"])
def test_one_thread_that_outgrows_its_table_agrees_with_several(stemmer):
    documents, results = random_words(600_000) * 2, []
    for n in 1, 3:
        with rapidtfidf.threads(n):
            vectorizer = rapidtfidf.TextVectorizer(order="first_seen", stemmer=stemmer)
            matrix = vectorizer.fit_transform(documents)
            results.append((matrix, vectorizer.get_feature_names_out().tolist()))
    assert_same_matrix(results[0][0], results[1][0])
    assert results[0][1] == results[1][1]


def test_small_calls_of_different_models_leave_no_trace_on_one_another():
    texts = ["the red foxes run", "running hens, red hens", "é", ""]
    settings = [{}, {"ngram_range": (1, 3)}, {"analyzer": "char_wb"}, {"stop_words": "english"}]
    models = [TfidfVectorizer(**each).fit(texts[nth % 2 :]) for nth, each in enumerate(settings)]
    models += [
        HashingVectorizer(n_features=4),
        rapidtfidf.TextVectorizer(stemmer="english").fit(texts),
    ]
    expected = [model.transform(texts * 500)[:4] for model in models]
    for nth in np.random.default_rng(0).integers(len(models), size=200):
        with pytest.raises(UnicodeEncodeError):
            HashingVectorizer(analyzer="char").transform(["red", "fox \ud800"])
        for _ in range(2):
            assert_same_matrix(models[nth].transform(texts), expected[nth])
        assert_same_matrix(models[nth - 1].transform(texts), expected[nth - 1])
