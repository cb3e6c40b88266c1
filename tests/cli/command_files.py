"""Makes files for the command, and reads them as it does."""

import io
import warnings
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
from rapidtfidf._cli import arguments
from rapidtfidf._cli.readers import records


def parquet(options=None, **columns):
    pq.write_table(pa.table(columns), sink := io.BytesIO(), row_group_size=3, **options or {})
    return sink.getvalue()


def zipped(members):
    with zipfile.ZipFile(sink := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return sink.getvalue()


def inputs(*words):
    return arguments.parse(["keywords", *map(str, words)]).args[0]


def stream(*words):
    return records.documents(records.batches(inputs(*words)))


def read(*words):
    return list(stream(*words))


def read_and_warnings(line):
    """The documents for these arguments, split at spaces, and the warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        documents = read(*line.split())
    return documents, [str(each.message) for each in caught]
