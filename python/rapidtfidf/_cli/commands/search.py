"""Prints the best documents of an index for each query."""

from collections.abc import Iterable

from ..._search.index import Index
from ..._storage.load import load
from .. import output
from ..errors import UsageError
from ..options import Inputs
from ..readers import records
from ..readers.records import Records
from .index import as_key

_ROWS_AT_A_TIME = 4096


def run(
    path: str, texts: list[str], key: str | None, inputs: Inputs, k: int, least: float, form: str
) -> None:
    queries, index = _queries(texts, key, inputs), load(path)
    if not isinstance(index, Index):
        raise ValueError(
            f"{path} is a {type(index).__name__}, not an index; rapidtfidf index makes one"
        )
    key_flag = "--key" if texts else "--key-column"
    has_keys = key is not None or bool(inputs.key_column)
    if index._collection.is_keyed and not has_keys:
        raise UsageError(f"{path} has keys, so the queries need {key_flag}")
    if has_keys and not index._collection.is_keyed:
        raise UsageError(f"{key_flag} needs an index with keys, and {path} has none")

    def results(batch: Records) -> output.Batch:
        keys = batch.keys and list(map(as_key, batch.keys))
        hits = index.search(batch.texts, k, threshold=least, keys=keys)
        asked, documents = batch.take(hits["query"].tolist()), hits.get("id", hits["document"] + 1)
        return asked.ids, documents.tolist(), hits["score"].tolist(), asked.texts

    names = ["query", "document", "score", "query_text"]
    output.write(form, names, map(results, queries), rounded=["score"])


def _queries(texts: list[str], key: str | None, inputs: Inputs) -> Iterable[Records]:
    if bool(texts) == bool(inputs.files):
        raise UsageError("give the queries either with -q or in files")
    if inputs.files:
        if key is not None:
            raise UsageError("--key goes with -q; files need --key-column")
        return records.at_most(_ROWS_AT_A_TIME, records.batches(inputs))
    if inputs.columns or inputs.id_column or inputs.key_column:
        raise UsageError("-q has no columns; --column, --id-column and --key-column go with files")
    return [Records(texts, range(1, len(texts) + 1), None if key is None else [key] * len(texts))]
