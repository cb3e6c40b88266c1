"""A file holds a term that the user pruned only if they ask for that."""

import io
import pickle

import pytest
from rapidtfidf import BM25Vectorizer, TextVectorizer

from support.crafted_files import loaded

SECRET = "4111111111111111"
DOCUMENTS = [f"red fox {SECRET}", "red fox", "grey fox"]


def saved(model, **options):
    model.save(buffer := io.BytesIO(), **options)
    return buffer.getvalue()


@pytest.mark.parametrize("kind", [TextVectorizer, BM25Vectorizer])
@pytest.mark.parametrize(
    "limit",
    [{"min_df": 2}, {"min_df": 0.01}, {"max_df": 0.99}, {"max_df": 99}, {"max_features": 99}],
)
def test_save_must_be_told_if_the_settings_can_prune(kind, limit, tmp_path):
    with pytest.raises(ValueError, match=r"statistics=False.*statistics=True"):
        kind(**limit).partial_fit(DOCUMENTS).save(tmp_path / "model")
    assert not any(tmp_path.iterdir())


def test_each_answer_does_what_it_says():
    model = TextVectorizer(min_df=2).partial_fit(DOCUMENTS)
    assert SECRET.encode() not in saved(model, statistics=False)
    for copy in loaded(saved(model, statistics=True)), pickle.loads(pickle.dumps(model)):
        assert SECRET in copy.partial_fit([SECRET]).vocabulary_


def test_a_later_limit_and_a_deleted_term_count_as_pruning():
    limited, edited = (TextVectorizer().partial_fit(DOCUMENTS) for _ in range(2))
    edited.vocabulary_["card"] = edited.vocabulary_.pop(SECRET)
    for model in limited.set_params(min_df=2), edited:
        with pytest.raises(ValueError, match="statistics=False"):
            saved(model)


@pytest.mark.parametrize(
    "model",
    [
        TextVectorizer(min_df=2).fit(DOCUMENTS),
        TextVectorizer(min_df=2, vocabulary=["fox"]).partial_fit(DOCUMENTS),
    ],
)
def test_a_model_that_holds_no_pruned_term_needs_no_answer(model):
    assert SECRET.encode() not in saved(model)


def test_without_limits_a_checkpoint_needs_no_answer():
    model = loaded(saved(TextVectorizer().partial_fit(DOCUMENTS)))
    assert model.partial_fit(["owl"]).n_documents_ == 4
