"""Calls leave nothing behind: no memory, no references, and nothing on the caller's strings."""

import gc
import sys
import weakref
from pathlib import Path

import pyarrow as pa
import pytest
import rapidtfidf
from rapidtfidf import (
    BM25Vectorizer,
    CountVectorizer,
    HashingVectorizer,
    TextVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)

from support.children import on_linux, run_apart
from support.generated import numbered


def resident_bytes():
    return int(Path("/proc/self/status").read_text().split("RssAnon:")[1].split()[0]) << 10


def call_a_million_times():
    text, raw = "".join(["red fox, ", "café"]), b"grey fox"
    texts, column, many = [text, raw], pa.array([text]), numbered(3000)
    model, hasher = TfidfVectorizer().fit(texts), HashingVectorizer(analyzer=str.split)
    counts = CountVectorizer().fit_transform(texts)

    def fail():
        try:
            model.transform([text, None])
        except ValueError:
            return
        pytest.fail("None was taken for a document")

    calls = {
        lambda: model.transform_one(text): 600_000,
        lambda: model.transform(texts): 200_000,
        lambda: hasher.transform_one(text): 100_000,
        lambda: model.transform(column): 40_000,
        lambda: model.get_feature_names_out(): 30_000,
        fail: 20_000,
        lambda: TfidfVectorizer().fit(texts).vocabulary_: 4000,
        lambda: BM25Vectorizer(stemmer="english").partial_fit(texts).idf_: 2000,
        lambda: model.top_terms(TfidfTransformer().fit_transform(counts)): 3700,
        lambda: model.transform(many): 300,
    }
    assert sum(calls.values()) == 1_000_000
    shared = [text, raw, texts, column, model, model.idf_, many[0], rapidtfidf.get_num_threads]

    def measure(call, times):
        for _ in range(times):
            call()
        # The interpreter keeps up to 4,096 names that it has looked up, by their chance addresses.
        sys._clear_type_cache()
        gc.collect()
        return resident_bytes(), sys.getallocatedblocks(), list(map(sys.getrefcount, shared))

    for nth, (call, times) in enumerate(calls.items()):
        before, after = measure(call, 200), measure(call, times)
        assert after[0] - before[0] < 2 << 20, (nth, before, after)
        assert after[1] - before[1] < 200, (nth, before, after)
        assert after[2] == before[2], nth


@on_linux
def test_a_million_calls_keep_neither_memory_nor_references():
    run_apart(call_a_million_times, RAPIDTFIDF_NUM_THREADS="2")


@pytest.mark.parametrize("word", ["café", "слово", "𝐚𝐛"])
def test_the_callers_strings_do_not_grow(word):
    strings = document, token, stop_word, term = [f"{word}{n}" for n in range(4)]
    sizes = list(map(sys.getsizeof, strings))
    for vectorizer in [
        TfidfVectorizer(stop_words=[stop_word], vocabulary=[term]),
        TextVectorizer(tokenizer=lambda _: [token], token_pattern=None, stemmer="english"),
        HashingVectorizer(analyzer=lambda _: [token]),
    ]:
        vectorizer.fit_transform([document] * 100_000)
        vectorizer.transform_one(document)
        vectorizer.build_analyzer()(document)
    rapidtfidf.strip_accents_unicode(document)
    assert list(map(sys.getsizeof, strings)) == sizes


@pytest.mark.parametrize("kind", [TfidfVectorizer, TextVectorizer, HashingVectorizer])
def test_a_model_keeps_no_document_and_is_collected_with_its_callbacks(kind):
    class Text(str):
        pass

    class Owner:
        def __init__(self):
            self.vectorizer = kind(preprocessor=self.preprocess)

        def preprocess(self, text):
            return text

    owner, document = Owner(), Text("red fox")
    matrix = owner.vectorizer.fit([document]).transform([document])
    document = weakref.ref(document)
    assert document() is None
    owner = weakref.ref(owner)
    gc.collect()
    assert owner() is None
    assert matrix.nnz == 2


def hold_many_models(kind, params):
    def make():
        model = getattr(rapidtfidf, kind)(**params).fit(["red fox", "café 狐"])
        model.transform(["red café"])
        return model

    models = [make() for _ in range(200)]
    before = resident_bytes()
    models += [make() for _ in range(2000)]
    assert (each := (resident_bytes() - before) / 2000) < 10_000, each


@on_linux
@pytest.mark.parametrize(
    ("kind", "params"),
    [
        ("TfidfVectorizer", {}),
        ("TfidfVectorizer", {"stop_words": "english", "sublinear_tf": True}),
        ("CountVectorizer", {"token_pattern": r"[#@]\w+|\w+(?:'\w+)?", "strip_accents": "ascii"}),
        ("HashingVectorizer", {"analyzer": "char_wb"}),
        ("BM25Vectorizer", {"segmenter": "script", "stemmer": "english"}),
    ],
)
def test_a_small_model_is_small(kind, params):
    run_apart(hold_many_models, kind, params)
