"""Makes files for the command, and reads them as it does."""

import io
import warnings
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
from rapidtfidf._cli import _arguments, _inputs


def parquet(**columns):
    pq.write_table(pa.table(columns), sink := io.BytesIO(), row_group_size=3)
    return sink.getvalue()


def zipped(members):
    with zipfile.ZipFile(sink := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return sink.getvalue()


def stream(*arguments):
    return _inputs.documents(_arguments.parse(["keywords", *map(str, arguments)]))


def read(*arguments):
    return list(stream(*arguments))


def read_and_warnings(line):
    """The documents for these arguments, split at spaces, and each warning after its file."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        documents = read(*line.split())
    return documents, [f"{each.message.file}: {each.message}" for each in caught]
