"""An index of documents."""

import json
import os
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from .. import _core
from .._errors import InvalidParameterError, brief, pruned_terms_error, refuse_mapping
from .._estimators import fitting, protocol
from .._estimators.parameters import most_rows
from .._model.formulas import BM25
from .._types import Array, Table
from .arguments import check_keys, least_score, mask_of, row_numbers
from .weighing import View, Weighing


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
        self._begin(vectorizer, is_keyed=keys is not None, is_stored=False)
        self._add(documents, keys)
        self._view: View | None = self._weighing.view_of(self._collection)

    def __len__(self) -> int:
        return len(self._collection)

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} documents by {self._weighing.vectorizer!r}>"

    @property
    def vectorizer(self) -> Any:
        """A new copy of the vectorizer that gives the scores now. Changes to it stay with it."""
        return fitting.detached(*self._current().source)

    @property
    def _can_prune(self) -> bool:
        """Whether `save` must be told what to do with pruned terms."""
        return self._weighing.can_prune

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
        if not isinstance(queries, str):
            refuse_mapping(queries, "queries")
        elif isinstance(keys, str | int | np.integer):
            keys = [keys]
        check_keys(keys)
        k, threshold = most_rows(k), least_score(threshold)
        mask = None if where is None else mask_of(where)
        return self._current().searcher.search(queries, k, threshold, keys, mask)

    def pairs(self, k: int | None = 10, *, threshold: float = 0.0) -> Table:
        """Return the table of ``search``, with each document as a query against all the others."""
        self._require_symmetry("pairs")
        return self._current().searcher.pairs(most_rows(k), least_score(threshold))

    def duplicates(self, threshold: float) -> Array:
        """Return, for each row, the row that stands for it: its own, or an earlier one.

        A row joins the earlier representative that scores best, if that reaches ``threshold``, and
        else becomes one. So groups never chain. A removed row gets -1.
        """
        return self._representatives(threshold)[0]

    def add(self, documents: Iterable[Any], keys: Iterable[Any] | None = None) -> Array:
        """Add documents, all or none, and return their rows. The next search weighs all again."""
        return np.arange(*self._add(documents, keys), dtype=np.int64)

    def remove(self, rows: Any) -> None:
        """Remove these rows, all or none. The others keep their numbers."""
        self._collection.remove(row_numbers(rows))

    def save(
        self, path: str | os.PathLike[str] | protocol.Writable, statistics: bool | None = None
    ) -> None:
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
        weighing = self._weighing
        record = protocol.record_of(weighing.vectorizer, with_fit=not weighing.fits)
        if statistics is None and self._can_prune:
            raise pruned_terms_error("index")
        if statistics or statistics is None or not weighing.fits:
            arrays = weighing.state_of(self._collection)
        else:
            fitted, arrays = weighing.fixed_state_of(self._collection)
            record = protocol.record_of(fitted)
        protocol.save_whole("Index", {}, self._with_ids(arrays), [record], path)

    def __getstate__(self) -> dict[str, Any]:
        vectorizer = self._weighing.vectorizer
        arrays = self._with_ids(self._weighing.state_of(self._collection))
        return {"version": protocol.STATE_VERSION, "vectorizer": vectorizer, "arrays": arrays}

    def __setstate__(self, state: dict[str, Any]) -> None:
        protocol.check_state_version(state["version"])
        self._restore(state["vectorizer"], state["arrays"])

    @classmethod
    def _from_parts(cls, facts: Any, arrays: dict[str, Array], parts: list[Any]) -> Self:
        (vectorizer,), index = parts, cls.__new__(cls)
        index._restore(vectorizer, arrays)
        return index

    def _begin(self, vectorizer: Any, is_keyed: bool, is_stored: bool) -> None:
        self._weighing, self._is_keyed = Weighing(vectorizer, is_stored), is_keyed
        self._collection, self._turns = self._weighing.new_collection(is_keyed), _core.Turns()
        self._view = None
        # The command keeps the user's own name for each row here.
        self._ids: list[Any] | None = None

    def _add(self, documents: Iterable[Any], keys: Iterable[Any] | None) -> tuple[int, int]:
        refuse_mapping(documents)
        check_keys(keys)
        return self._collection.add(documents, keys)

    def _with_ids(self, arrays: dict[str, Array]) -> dict[str, Array]:
        if self._ids is not None:
            ids = self._ids + [None] * (len(arrays["live"]) - len(self._ids))
            kept = [id_ if live else None for id_, live in zip(ids, arrays["live"], strict=True)]
            arrays["names"] = np.frombuffer(json.dumps(kept).encode(), np.uint8)
        return arrays

    def _restore(self, vectorizer: Any, arrays: dict[str, Array]) -> None:
        self._begin(vectorizer, is_keyed="keys" in arrays, is_stored=True)
        self._weighing.restore(self._collection, arrays)
        if "names" in arrays:
            self._ids = ids = json.loads(arrays["names"].tobytes())
            is_flat = type(ids) is list and set(map(type, ids)).isdisjoint([list, dict])
            if not is_flat or len(ids) != len(arrays["live"]):
                raise ValueError("the names of the rows are not valid")

    def _current(self) -> View:
        view = self._view
        if view is not None and view.changes == self._collection.changes:
            return view
        return self._turns.run(self._renewed)

    def _renewed(self) -> View:
        """Another thread may have done this while we waited."""
        if self._view is None or self._view.changes != self._collection.changes:
            self._view = None
            self._view = self._weighing.view_of(self._collection)
        return self._view

    def _representatives(
        self, threshold: float, progress: Callable[[int], object] | None = None
    ) -> tuple[Array, Array]:
        self._require_symmetry("duplicates")
        return self._current().searcher.duplicates(least_score(threshold), progress)

    def _require_terms(self) -> None:
        """For the commands, which add no more documents: raise an error if there are no terms."""
        _, learnt = self._current().source
        if learnt is not None and learnt.vocabulary is None:
            self._weighing.require_terms(self._collection)

    def _require_symmetry(self, method: str) -> None:
        if isinstance(self._weighing.formula, BM25):
            raise ValueError(
                f"{method} needs symmetric scores, and those of BM25 are not: use "
                "Index(documents, TextVectorizer()), or for names "
                'TextVectorizer(analyzer="char_wb", ngram_range=(2, 2))'
            )
