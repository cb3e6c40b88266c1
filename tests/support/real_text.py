"""Reads the real corpora."""

import gzip
import json


def records(corpora, name):
    with gzip.open(corpora / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
