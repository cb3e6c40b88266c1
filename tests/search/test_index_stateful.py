"""Any life of an index gives the hits that brute force finds among its live documents."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from rapidtfidf import BM25Vectorizer, Index, TextVectorizer
from zipf_corpora import word, zipf_texts

from support.brute_force import assert_same_table, equal_keys, ranking_of
from support.crafted_files import arrays_of, loaded, saved, with_arrays

# The long one moves the mean length, and has a count beyond a byte.
TEXTS = [*zipf_texts(7, 400), "", f"{word(0)} {word(3)} " * 700]
QUERIES = [*TEXTS[::29], " ".join(TEXTS[:20])]
VECTORIZERS = [
    BM25Vectorizer(),
    BM25Vectorizer(variant="robertson", b=1, dtype=np.float32),
    BM25Vectorizer(variant="atire", k1=0, vocabulary=[word(n) for n in range(400, -1, -1)]),
    BM25Vectorizer(ngram_range=(1, 2)).fit(TEXTS[:99]),
    TextVectorizer().fit(TEXTS[:99]),
]


class Life(RuleBasedStateMachine):
    def __init__(self, vectorizer, is_keyed):
        super().__init__()
        self.vectorizer, self.is_keyed = vectorizer, is_keyed
        self.index = Index([], vectorizer, keys=[] if is_keyed else None)
        # By id, in the order of the rows.
        self.live = {}

    def keys(self, ids):
        return [id_ % 3 for id_ in ids] if self.is_keyed else None

    @rule(first=st.integers(0, 500), n=st.sampled_from([1, 9, 30, 300]), is_batch=st.booleans())
    def add_or_replace(self, first, n, is_batch):
        ids = list(range(first, first + n))
        for some in [ids] if is_batch or n > 30 else ([id_] for id_ in ids):
            texts = [TEXTS[(id_ + len(self.live) * first) % len(TEXTS)] for id_ in some]
            rows = self.index.add(texts, self.keys(some), some)
            self.live = {id_: it for id_, it in self.live.items() if id_ not in some}
            self.live |= dict(zip(some, zip(rows, texts, strict=True), strict=True))
        self.search(10, False)

    @rule(step=st.sampled_from([1, 2, 3, 50]), by_id=st.booleans())
    def remove(self, step, by_id):
        ids = list(self.live)[1::step]
        rows = [self.live.pop(id_)[0] for id_ in ids]
        self.index.remove(**{"ids": ids} if by_id else {"rows": rows})
        self.search(3, False)

    @rule(is_pickled=st.booleans())
    def save_and_load(self, is_pickled):
        self.index = (
            pickle.loads(pickle.dumps(self.index)) if is_pickled else loaded(saved(self.index))
        )

    @rule(k=st.sampled_from([1, 10, None]), is_filtered=st.booleans())
    def search(self, k, is_filtered):
        assert len(self.index) == len(self.live)
        ids, asked = list(self.live), self.keys(range(len(QUERIES)))
        if not any(text for _, text in self.live.values()):
            return
        rows, texts = map(list, zip(*self.live.values(), strict=True))
        found = self.index.search(QUERIES, k, keys=asked, ids=ids[::2] if is_filtered else None)
        model = self.vectorizer
        model = model if hasattr(model, "idf_") else copy.deepcopy(model).fit(texts)
        allowed = equal_keys(asked, self.keys(ids)) if self.is_keyed else True
        allowed = allowed & (np.arange(len(ids)) % (1 + is_filtered) == 0)
        expected = ranking_of(model, texts, QUERIES).table(k, allowed=allowed)
        assert found.pop("id").tolist() == [ids[at] for at in expected["document"]]
        assert_same_table(found, expected | {"document": np.array(rows)[expected["document"]]})


@pytest.mark.parametrize("is_keyed", [False, True])
@pytest.mark.parametrize("vectorizer", VECTORIZERS, ids=range(len(VECTORIZERS)))
def test_any_changes_searches_and_copies_equal_brute_force(vectorizer, is_keyed):
    limits = settings(max_examples=6, stateful_step_count=20)
    run_state_machine_as_test(lambda: Life(vectorizer, is_keyed), settings=limits)


def test_a_file_without_postings_may_have_its_terms_in_any_order():
    index = Index(["ant bee", "bee cat cat", "ant cat"])
    arrays = {k: v for k, v in arrays_of(saved(index)).items() if not k.startswith("postings")}
    arrays |= {"text": np.frombuffer(b"catbeeant", np.uint8), "ids": 2 - arrays["ids"]}
    assert saved(loaded(with_arrays(saved(index), arrays))) == saved(index)


@given(st.lists(st.text("abé東\ud800 ", max_size=24), max_size=8).map(" ".join))
def test_one_query_is_counted_as_a_list_of_them_is(query):
    words = query.split()
    documents = [" ".join(words[at:] + words[:1] * at) for at in range(len(words))]
    index = Index(documents, BM25Vectorizer(token_pattern=r"\S+", ngram_range=(1, 2)))
    assert_same_table(index.search(query), index.search([query]))


@pytest.mark.parametrize("seed", range(12))
def test_templated_documents_tie_in_the_order_of_their_rows(seed):
    rng, vectorizer = np.random.default_rng(seed), BM25Vectorizer(b=[0, 0.75][seed % 2])
    forms = ["order number n{}", "order number n{}", "order of n{} ok", "number number n{}"]
    texts = [rng.choice(forms[: 2 + seed % 3]).format(row % 900) for row in range(1500)]
    # A late document may be better than all those that tie.
    texts[1400] = ["order number", "order order number", "order number n1"][seed // 4]
    keys, queries = (
        [row % 2 for row in range(1500)] if seed % 5 == 0 else None,
        ["order number", "number n7", "order"],
    )
    index, asked = loaded(saved(Index(texts, vectorizer, keys=keys))), keys and [0, 1, 0]
    is_allowed = rng.random(1500) < [1, 0.5, 0.01][seed % 3]
    allowed = is_allowed & (equal_keys(asked, keys) if keys else True)
    expected = ranking_of(vectorizer.fit(texts), texts, queries).table(10, allowed=allowed)
    assert_same_table(index.search(queries, keys=asked, where=is_allowed), expected)
