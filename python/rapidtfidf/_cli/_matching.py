"""The commands that find similar text: index, search, match and dedupe."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from .._search.index import Index
from .._storage.load import load
from . import _corpus, _output, _results, _stop_words, _vectorizers
from ._arguments import UsageError
from ._corpus import Corpus
from ._results import Batch
from ._terminal import progress

_ROWS_AT_A_TIME = 4096


def index(args: Namespace) -> None:
    inputs = [*args.files, *_stop_words.files_of(args)]
    _output.check(args.output, inputs, "an index", force=args.force)
    vectorizer = _vectorizers.from_flags(args)
    ids: list[Any] = []

    def texts(batches: Iterable[Corpus]) -> Iterator[str]:
        for batch in batches:
            ids.extend(batch.ids if args.id_column else ())
            yield from batch.texts

    if args.key_column:
        corpus = _corpus.whole(args)
        _corpus.check_keys(corpus)
        built = Index(texts([corpus]), vectorizer, keys=corpus.keys)
    else:
        built = Index(texts(_corpus.batches(args, 64)), vectorizer)
    if not len(built):
        raise ValueError("there are no documents to index")
    built._require_terms()
    built._ids = ids or None
    with _output.writing(args.output):
        # Statistics let the index learn new terms later, but they would hold the pruned ones.
        built.save(args.output, statistics=not built._collection.can_prune)


def search(args: Namespace) -> None:
    queries = _queries(args)
    stored = load(args.index)
    if not isinstance(stored, Index):
        raise ValueError(
            f"{args.index} is a {type(stored).__name__}, not an index; rapidtfidf index makes one"
        )
    key_flag = "--key" if args.query else "--key-column"
    has_keys = args.key is not None or bool(args.key_column)
    if stored._is_keyed and not has_keys:
        raise UsageError(f"{args.index} has keys, so the queries need {key_flag}")
    if has_keys and not stored._is_keyed:
        raise UsageError(f"{key_flag} needs an index with keys, and {args.index} has none")

    def results(batch: Corpus) -> Batch:
        rows, found, scores = _hits(stored, batch, args)
        ids = stored._ids
        documents = [row + 1 if ids is None else ids[row] for row in found]
        return batch.ids_of(rows), documents, scores, batch.texts_of(rows)

    _write(args, "query document score query_text", map(results, queries))


def _queries(args: Namespace) -> Iterable[Corpus]:
    if bool(args.query) == bool(args.files):
        raise UsageError("give the queries either with -q or in files")
    if args.files:
        if args.key is not None:
            raise UsageError("--key goes with -q; files need --key-column")
        return _corpus.batches(args, _ROWS_AT_A_TIME)
    if args.columns or args.id_column or args.key_column:
        raise UsageError("-q has no columns; --column, --id-column and --key-column go with files")
    keys = None if args.key is None else [_corpus.as_key(args.key)] * len(args.query)
    return [Corpus(args.query, range(1, len(args.query) + 1), keys)]


def match(args: Namespace) -> None:
    _write(args, "left right score left_text right_text", _matches(args))


def _matches(args: Namespace) -> Iterator[Batch]:
    vectorizer = _vectorizers.for_names(args)
    left, right = _sides(args)
    _corpus.check_keys(left, right)
    # Fitted on the right alone, it would not count what a left text has besides.
    vectorizer.fit(chain(left.texts, right.texts))
    candidates = Index(right.texts, vectorizer, keys=right.keys)
    with progress("matching", len(left)) as reach:
        for start in range(0, len(left), _ROWS_AT_A_TIME):
            reach(start)
            batch = left[start : start + _ROWS_AT_A_TIME]
            rows, found, scores = _hits(candidates, batch, args)
            yield _pairs(batch, rows, right, found, scores)


def _sides(args: Namespace) -> tuple[Corpus, Corpus]:
    if args.left == args.right == "-":
        raise UsageError("standard input can be read only once")
    own = {
        name: value
        for name in ("columns", "id_column", "key_column")
        if (value := getattr(args, f"right_{name}")) is not None
    }
    left = Namespace(**vars(args), files=[args.left])
    right = Namespace(**vars(args) | own, files=[args.right])
    if bool(left.key_column) != bool(right.key_column):
        raise UsageError("keys are needed on both sides or neither; see --key-column")
    return _corpus.whole(left, "--", right.files), _corpus.whole(right, "--right-", left.files)


def dedupe(args: Namespace) -> None:
    _write(args, "row representative score text representative_text", _duplicates(args))


def _duplicates(args: Namespace) -> Iterator[Batch]:
    vectorizer = _vectorizers.for_names(args)
    corpus = _corpus.whole(args)
    _corpus.check_keys(corpus)
    built = Index(corpus.texts, vectorizer, keys=corpus.keys)
    if len(built):
        built._require_terms()
    with progress("comparing", len(corpus)) as reach:
        representatives, scores = built._representatives(args.threshold, reach)
    duplicates = np.flatnonzero(representatives != np.arange(len(corpus)))
    for start in range(0, len(duplicates), _ROWS_AT_A_TIME):
        rows = duplicates[start : start + _ROWS_AT_A_TIME]
        found = representatives[rows].tolist()
        yield _pairs(corpus, rows.tolist(), corpus, found, scores[rows].tolist())


def _hits(
    among: Index, queries: Corpus, args: Namespace
) -> tuple[list[int], list[int], list[float]]:
    hits = among.search(queries.texts, args.k, threshold=args.threshold, keys=queries.keys)
    return hits["query"].tolist(), hits["document"].tolist(), hits["score"].tolist()


def _pairs(
    one: Corpus, rows: list[int], other: Corpus, found: list[int], scores: list[float]
) -> Batch:
    return one.ids_of(rows), other.ids_of(found), scores, one.texts_of(rows), other.texts_of(found)


def _write(args: Namespace, names: str, batches: Iterable[Batch]) -> None:
    _results.write(args.format, names.split(), batches, rounded=["score"])
