"""An index of documents."""

import json
from collections.abc import Iterable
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
    """

    def __init__(
        self, documents: Iterable[Any], vectorizer: Any = None, *, keys: Iterable[Any] | None = None
    ) -> None:
        vectorizer = BM25Vectorizer() if vectorizer is None else vectorizer
        self._begin(vectorizer, is_keyed=keys is not None, is_stored=False)
        self._collection.add(documents, keys)
        self._refresh()

    def __len__(self) -> int:
        return len(self._collection)

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} documents by {self._vectorizer!r}>"

    @property
    def vectorizer(self) -> Any:
        """A new copy of the vectorizer that gives the scores now. Changes to it stay with it."""
        return self._vectorizer_of(self._current_searcher().model)

    def search(
        self,
        queries: str | Iterable[Any],
        k: int | None = 10,
        *,
        threshold: float = 0.0,
        keys: Any = None,
        where: Any = None,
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

        Returns
        -------
        dict of numpy arrays
            ``query``, ``document`` and ``score``: by query, then best first, then by document.
        """
        if isinstance(queries, str) and isinstance(keys, str | int | np.integer):
            keys = [keys]
        return self._current_searcher().search(queries, k, threshold, keys, where)

    def pairs(self, k: int | None = 10, *, threshold: float = 0.0) -> Table:
        """Return the table of ``search``, with each document as a query against all the others."""
        self._require_symmetry("pairs")
        return self._current_searcher().pairs(k, threshold)

    def duplicates(self, threshold: float) -> Array:
        """Return, for each row, its representative: itself, or an earlier row.

        A row joins the earlier representative that scores best, if that reaches ``threshold``, and
        else becomes one. So groups never chain. A removed row gets -1.
        """
        self._require_symmetry("duplicates")
        return self._current_searcher().duplicates(threshold, None)[0]

    def add(self, documents: Iterable[Any], keys: Iterable[Any] | None = None) -> Array:
        """Add documents, all or none, and return their rows. The next search reweights all."""
        return np.arange(*self._collection.add(documents, keys), dtype=np.int64)

    def remove(self, rows: Any) -> None:
        """Remove these rows, all or none. The others keep their numbers."""
        self._collection.remove(rows)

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
        save.write_container("Index", {}, self._with_ids(arrays), [record], path)

    def __getstate__(self) -> dict[str, Any]:
        vectorizer, arrays = self._vectorizer, self._with_ids(self._collection.state())
        return {"version": migrations.STATE_VERSION, "vectorizer": vectorizer, "arrays": arrays}

    def __setstate__(self, state: dict[str, Any]) -> None:
        migrations.check_state_version(state["version"])
        self._restore(state["vectorizer"], state["arrays"])

    @classmethod
    def _from_parts(cls, facts: Any, arrays: dict[str, Array], parts: list[Any]) -> Self:
        (vectorizer,), index = parts, cls.__new__(cls)
        index._restore(vectorizer, arrays)
        return index

    def _begin(self, vectorizer: Any, is_keyed: bool, is_stored: bool) -> None:
        check_vectorizer(vectorizer)
        # How the index fits its own copy of the vectorizer, unless that came fitted.
        self._plan: FitPlan | None = None
        if vectorizer.__sklearn_is_fitted__():
            self._vectorizer = vectorizer._detached_copy()
        else:
            self._vectorizer = vectorizer._detached_copy(FitState())
            self._plan = self._plan_fits(vectorizer._analysis_versions() if is_stored else None)
        source = self._plan.config if self._plan else self._vectorizer._current_model()
        self._collection = _core.Collection(source, is_keyed=is_keyed)
        self._searcher: _core.Searcher | None = None
        self._lock, self._is_keyed = _core.ForkSafeLock(), is_keyed
        # The command keeps the user's own name for each row here.
        self._ids: list[Any] | None = None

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

    def _with_ids(self, arrays: dict[str, Array]) -> dict[str, Array]:
        if self._ids is not None:
            ids = self._ids + [None] * (len(arrays["live"]) - len(self._ids))
            kept = [id_ if live else None for id_, live in zip(ids, arrays["live"], strict=True)]
            arrays["names"] = np.frombuffer(json.dumps(kept).encode(), np.uint8)
        return arrays

    def _restore(self, vectorizer: Any, arrays: dict[str, Array]) -> None:
        self._begin(vectorizer, is_keyed="keys" in arrays, is_stored=True)
        self._collection.restore(arrays)
        if "names" in arrays:
            self._ids = ids = json.loads(arrays["names"].tobytes())
            is_flat = type(ids) is list and set(map(type, ids)).isdisjoint([list, dict])
            if not is_flat or len(ids) != len(arrays["live"]):
                raise ValueError("the names of the rows are not valid")

    def _current_searcher(self) -> _core.Searcher:
        searcher = self._searcher
        if searcher is not None and searcher.changes == self._collection.changes:
            return searcher
        return self._lock.run(self._refresh)

    def _refresh(self) -> _core.Searcher:
        """Build a new searcher, unless another thread has done so while we waited."""
        if self._searcher is None or self._searcher.changes != self._collection.changes:
            # The old one is freed first.
            self._searcher = None
            self._searcher = self._collection.searcher()
        return self._searcher

    def _require_terms(self) -> None:
        """Where no more documents will be added: raise an error if there are no terms."""
        if self._current_searcher().model is None:
            self._collection.require_terms()

    def _require_symmetry(self, method: str) -> None:
        if isinstance(self._vectorizer, BM25Vectorizer):
            raise ValueError(
                f"{method} needs symmetric scores, and those of BM25 are not: use "
                "Index(documents, TextVectorizer()), or for names "
                'TextVectorizer(analyzer="char_wb", ngram_range=(2, 2))'
            )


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
