"""RAPIDTFIDF_SIMD lowers the instruction set, and no level changes a result."""

import hashlib
import random

import pyarrow as pa
import pytest
from rapidtfidf import HashingVectorizer, TextVectorizer, TfidfVectorizer, _core

from support.children import run_apart, run_python

LANES = {"scalar": 1, "sse4": 4, "neon": 4, "avx2": 8, "avx512": 16}


def digest():
    rng = random.Random(0)
    alphabets = "abcDE_1", "abéÈß", "abжЖΣ東", "ab😀𐐀İ"
    documents = [
        "".join(rng.choices(alphabet + "  .", k=int(rng.expovariate(1 / 300))))
        for alphabet in alphabets * 100
    ]
    vectorizers = [
        TfidfVectorizer(strip_accents="unicode", sublinear_tf=True),
        TfidfVectorizer(ngram_range=(1, 2), min_df=2),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4)),
        HashingVectorizer(n_features=999),
        TextVectorizer(segmenter="script", norm="l1"),
    ]
    found = hashlib.sha256()
    for each in vectorizers:
        for matrix in each.fit_transform(documents), each.transform(pa.array(documents)):
            found.update(matrix.data.tobytes() + matrix.indices.tobytes() + matrix.indptr.tobytes())
    return found.hexdigest()


def print_level_and_digest():
    print(_core.SIMD_BACKEND, digest())


@pytest.mark.parametrize("ceiling", ["scalar", "SSE4", "avx2", "avx512"])
def test_every_level_gives_the_same_bits(ceiling):
    level, found = run_apart(print_level_and_digest, RAPIDTFIDF_SIMD=ceiling).split()
    assert LANES[level] <= LANES[ceiling.lower()]
    assert LANES[level] >= min(LANES[ceiling.lower()], LANES[_core.SIMD_BACKEND])
    assert found == digest()


def test_an_unknown_level_is_named_at_import():
    code = "try: import rapidtfidf\nexcept ValueError as error: print(error)"
    assert run_python(code, RAPIDTFIDF_SIMD="avx3").startswith("RAPIDTFIDF_SIMD is 'avx3', but")
