"""The commands that find similar text: index, search, match and dedupe."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .._matching import functions
from .._matching.comparison import PROGRESS
from .._matching.keys import warn_of_near_keys
from .._search.index import Index
from .._storage.load import load
from .._types import Array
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
        warn_of_near_keys(dict.fromkeys(corpus.keys or ()))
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
        hits = stored.search(batch.texts, args.k, threshold=args.threshold, keys=batch.keys)
        rows, found, scores = (hits[name].tolist() for name in ("query", "document", "score"))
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
    with _showing_progress("matching", len(left)):
        found = functions.match(
            left.texts,
            right.texts,
            by=left.keys,
            right_by=right.keys,
            k=args.k,
            threshold=args.threshold,
            numbers=args.numbers,
            transliterate=args.transliterate,
            vectorizer=vectorizer,
        )
    return _pairs(left, found["left"], right, found["right"], found["score"])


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
    with _showing_progress("comparing", len(corpus)):
        found = functions.dedupe(
            corpus.texts,
            by=corpus.keys,
            threshold=args.threshold,
            numbers=args.numbers,
            vectorizer=vectorizer,
        )
    rows = np.flatnonzero(found["representative"] != np.arange(len(corpus)))
    return _pairs(corpus, rows, corpus, found["representative"][rows], found["score"][rows])


@contextmanager
def _showing_progress(name: str, total: int) -> Iterator[None]:
    with progress(name, total) as reach:
        token = PROGRESS.set(reach)
        try:
            yield
        finally:
            PROGRESS.reset(token)


def _pairs(one: Corpus, rows: Array, other: Corpus, found: Array, scores: Array) -> Iterator[Batch]:
    for start in range(0, len(rows), _ROWS_AT_A_TIME):
        ours, theirs, part = (it[start:][:_ROWS_AT_A_TIME].tolist() for it in (rows, found, scores))
        yield (
            one.ids_of(ours),
            other.ids_of(theirs),
            part,
            one.texts_of(ours),
            other.texts_of(theirs),
        )


def _write(args: Namespace, names: str, batches: Iterable[Batch]) -> None:
    _results.write(args.format, names.split(), batches, rounded=["score"])
