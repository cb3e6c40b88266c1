"""An index of documents."""

from collections.abc import Generator, Iterable, Sequence, Set
from itertools import chain, islice
from typing import Any, Self

import numpy as np

from .. import _core
from .._analysis import stop_words
from .._analysis.versions import Versions
from .._errors import InvalidParameterError, brief, pruned_terms_error
from .._estimators.bm25 import BM25Vectorizer
from .._estimators.state import FitPlan, FitState
from .._estimators.vectorizer import Vectorizer
from .._storage import migrations, save
from .._storage.files import Destination
from .._types import Array, Table


class Index:
    """Documents that can be searched, matched with one another, added to and removed.

    Results are exact: a score is the product of two of the vectorizer's rows. A hit has a score
    above zero. Where the index fits the vectorizer, a query's norm also counts its terms that no
    document holds. Any number of threads may search while another makes changes.

    Parameters
    ----------
    documents : iterable
        They are read once, and become the rows 0, 1, 2... Only their counts are kept.
    vectorizer : vectorizer or None
        The default is ``BM25Vectorizer()``. A fitted one is used as it is. Of an unfitted one, a
        copy is fitted on the live documents, and follows them. Yours is never changed.
    keys : collection or None
        A string or an integer for each document. Only equal keys match.
    ids : collection or None
        A string or an integer for each document, by which it is found, replaced and removed.

    Examples
    --------
    >>> from rapidtfidf import Index
    >>> index = Index(["Red fox, red hen", "Grey fox", "Grey owl"])
    >>> index.search("red fox")["document"].tolist()
    [0, 1]
    >>> index.add(["Red kite"]).tolist()
    [3]
    >>> index.remove([0])
    >>> index.search(["red", "owl"])["document"].tolist()
    [3, 2]
    >>> index = Index(["Red fox", "Grey owl"], ids=["a", "b"])
    >>> _ = index.add(["Red kite"], ids=["b"])
    >>> index.search("kite owl")["id"].tolist()
    ['b']
    """

    def __init__(
        self,
        documents: Iterable[Any],
        vectorizer: Any = None,
        *,
        keys: Iterable[Any] | None = None,
        ids: Iterable[str | int] | None = None,
    ) -> None:
        vectorizer = BM25Vectorizer() if vectorizer is None else vectorizer
        self._begin(vectorizer, {}, is_keyed=keys is not None)
        self.add(documents, keys, ids)
        self._collection.prepare()

    def __len__(self) -> int:
        return len(self._collection)

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} documents by {self._vectorizer!r}>"

    @property
    def vectorizer(self) -> Any:
        """A new copy of the vectorizer that gives the scores now. Changes to it stay with it."""
        return self._vectorizer_of(self._collection.model() if self._plan else None)

    def search(
        self,
        queries: str | Iterable[Any],
        k: int | None = 10,
        *,
        threshold: float = 0.0,
        keys: Any = None,
        where: Any = None,
        ids: Any = None,
    ) -> Table:
        """Return the best ``k`` documents for each query, or with None all.

        Parameters
        ----------
        queries : str or collection
            One text, or any collection that ``transform`` takes.
        threshold : float
            The least score of a hit.
        keys : collection or None
            The key of each query, if the documents have keys. One ``str`` may have a bare key.
        where : boolean array or None
            Whether each row may be a hit. Removed rows have a place in it too.
        ids : collection or None
            Only documents with these ids may be hits. An id that the index lacks is ignored.

        Returns
        -------
        dict of numpy arrays
            ``query``, ``document`` and ``score``, and ``id`` if the index has ids: by query, then
            best first, then by document.
        """
        if isinstance(queries, str) and isinstance(keys, str | int | np.integer):
            keys = [keys]
        if self._has_token_lists:
            first, queries = _first_of(queries)
            self._refuse_loose_tokens(first)
        return self._collection.search(queries, k, threshold, keys, where, _listed(ids))

    def pairs(self, k: int | None = 10, *, threshold: float = 0.0) -> Table:
        """Return the table of ``search``, with each document as a query against all the others."""
        self._require_symmetry("pairs")
        return self._collection.pairs(k, threshold)

    def duplicates(self, threshold: float) -> Array:
        """Return, for each row, its representative: itself, or an earlier row.

        A row joins the earlier representative that scores best, if that reaches ``threshold``, and
        else becomes one. So groups never chain. A removed row gets -1.
        """
        self._require_symmetry("duplicates")
        return self._collection.duplicates(threshold, None)[0]

    def add(
        self,
        documents: Iterable[Any],
        keys: Iterable[Any] | None = None,
        ids: Iterable[str | int] | None = None,
    ) -> Array:
        """Add documents, all or none, and return their rows.

        One whose id is there already replaces the old one, which must have the same key.
        """
        first, documents = _first_of(documents)
        rows = np.arange(*self._collection.add(documents, keys, ids), dtype=np.int64)
        self._has_token_lists |= isinstance(first, list | tuple | np.ndarray)
        return rows

    def remove(self, rows: Any = None, *, ids: Any = None) -> None:
        """Remove these rows, or those with these ids, all or none. Others keep their numbers."""
        if (rows is None) == (ids is None):
            raise InvalidParameterError("remove needs either rows or ids")
        if ids is None:
            self._collection.remove(rows)
        else:
            self._collection.remove_ids(_listed(ids))

    def save(self, path: Destination, statistics: bool | None = None) -> None:
        """Write the index to a file, whole or not at all. ``rapidtfidf.load`` reads it.

        The file holds no code, so a vectorizer that is a subclass or has a callable is refused:
        pickle such an index.

        Parameters
        ----------
        path : path or binary file object
        statistics : bool or None
            With True the file has every term of the live documents, pruned ones too, and loads as
            the index is. With False it has no pruned term, and loads with the same scores and its
            vectorizer fixed. One must be given if the index fits a vectorizer that can prune.
        """
        if not isinstance(statistics, bool | np.bool_ | None):
            raise InvalidParameterError(
                f"statistics must be True or False, not {brief(statistics)}"
            )
        record = self._vectorizer._file_record(with_fit=self._plan is None)
        if statistics is None and self._collection.can_prune:
            raise pruned_terms_error("index")
        if statistics or statistics is None or self._plan is None:
            arrays = self._collection.state()
        else:
            model, arrays = self._collection.fixed_state()
            record = self._vectorizer_of(model)._file_record()
        save.write_container("Index", {}, arrays, [record], path)

    def __getstate__(self) -> dict[str, Any]:
        vectorizer, arrays = self._vectorizer, self._collection.state()
        state = {
            "vectorizer": vectorizer,
            "arrays": arrays,
            "has_token_lists": self._has_token_lists,
        }
        return state | {"version": migrations.STATE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        migrations.check_state_version(state["version"])
        self._restore(state["vectorizer"], state["arrays"])
        self._has_token_lists = state.get("has_token_lists", False)

    @classmethod
    def _from_parts(cls, facts: Any, arrays: dict[str, Array], parts: list[Any]) -> Self:
        (vectorizer,), index = parts, cls.__new__(cls)
        index._restore(vectorizer, arrays)
        return index

    @classmethod
    def _shard(cls, documents: Iterable[Any], vectorizer: Any, rule: dict[str, Array]) -> Self:
        """Return an index by a fitted vectorizer, and that fit's rule for unknown terms."""
        index = cls.__new__(cls)
        index._begin(vectorizer, rule, is_keyed=False)
        index.add(documents)
        return index

    def _begin(self, vectorizer: Any, stored: dict[str, Array], is_keyed: bool) -> None:
        check_vectorizer(vectorizer)
        # How the index fits its own copy of the vectorizer, unless that came fitted.
        self._plan: FitPlan | None = None
        if vectorizer.__sklearn_is_fitted__():
            self._vectorizer = vectorizer._detached_copy()
        else:
            self._vectorizer = vectorizer._detached_copy(FitState())
            self._plan = self._plan_fits(vectorizer._analysis_versions() if stored else None)
        source = self._plan.config if self._plan else self._vectorizer._current_model()
        self._collection = _core.Collection(source, stored, is_keyed=is_keyed)
        self._has_token_lists = False

    def _plan_fits(self, stored_versions: Versions | None) -> FitPlan:
        vectorizer = self._vectorizer
        if stored_versions:
            # Its stop words were checked when it was made.
            vectorizer._is_new_stop_list()
        plan: FitPlan = vectorizer._plan_fit(versions=stored_versions)
        # No fit is stored, so the vectorizer itself must keep its versions and a language's words.
        vectorizer._fit_state = FitState(versions=plan.analysis.versions)
        if isinstance(vectorizer.stop_words, str):
            vectorizer.stop_words = stop_words.for_storage(vectorizer.stop_words)
        return plan

    def _vectorizer_of(self, model: _core.Model | None) -> Any:
        if self._plan is None:
            return self._vectorizer._detached_copy()
        return self._vectorizer._detached_copy(self._plan.state_of(model) if model else FitState())

    def _restore(self, vectorizer: Any, arrays: dict[str, Array]) -> None:
        self._begin(vectorizer, arrays, is_keyed="keys" in arrays)
        self._collection.restore(migrations.upgrade_index(arrays))

    def _refuse_loose_tokens(self, query: Any) -> None:
        """An analyzer of lists takes a string for a list of its characters."""
        if isinstance(query, str) and {"r", "x"} <= set(
            self._vectorizer.build_analyzer()("red fox")
        ):
            raise InvalidParameterError(
                "each query must be a list of tokens, as each document is: for one, pass [tokens]"
            )

    def _require_symmetry(self, method: str) -> None:
        if isinstance(self._vectorizer, BM25Vectorizer):
            raise ValueError(
                f"{method} needs symmetric scores, and those of BM25 are not: use "
                "Index(documents, TextVectorizer()), or for names "
                'TextVectorizer(analyzer="char_wb", ngram_range=(2, 2))'
            )


def _first_of(texts: Any) -> tuple[Any, Any]:
    """Return the first, if it can be had without using the texts up, and then all of them."""
    if isinstance(texts, Generator | map):
        taken = list(islice(texts, 1))
        return next(iter(taken), None), chain(taken, texts)
    # The second are numpy's arrays and pandas's Series.
    is_stored = isinstance(texts, Sequence) or (hasattr(texts, "nbytes") and hasattr(texts, "item"))
    return next(iter(texts), None) if is_stored and getattr(
        texts, "ndim", None
    ) != 0 else None, texts


def _listed(ids: Any) -> Any:
    """Where their order does not matter, ids may also be a set, or just one."""
    if isinstance(ids, str | int | np.integer):
        return [ids]
    return list(ids) if isinstance(ids, Set) else ids


def check_vectorizer(vectorizer: Any) -> None:
    if isinstance(vectorizer, type):
        raise InvalidParameterError(f"pass {vectorizer.__name__}(): a vectorizer, not its class")
    kind = type(vectorizer)
    if not isinstance(vectorizer, Vectorizer):
        raise InvalidParameterError(
            f"an index needs a vectorizer of rapidtfidf, not a {kind.__module__}.{kind.__name__}; "
            "rapidtfidf.sklearn.from_sklearn converts scikit-learn's"
        )
    for name in "fit", "fit_transform", "transform", "transform_queries":
        ours = getattr(vectorizer._library_class, name, None)
        if name in vars(vectorizer) or getattr(kind, name, None) is not ours:
            raise InvalidParameterError(
                f"{kind.__name__} overrides {name}, which an index would not call: "
                "pass its matrices to nearest"
            )
