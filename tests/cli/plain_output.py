"""The command's formats in plain Python, a cell at a time: the twin of the engine's printer."""

import json
import math
import re
import unicodedata


def jsonl(names, batches):
    return [json.dumps(dict(zip(names, row, strict=True))) for row in _rows(batches)]


def csv(names, batches):
    return [",".join(map(_csv_cell, row)) for row in [names, *_rows(batches)]]


def table(names, batches):
    widths = [0] * len(names)
    for nth, batch in enumerate(batches):
        columns = []
        for at, values in enumerate(batch):
            cells = [printable(_plain(value)) for value in [names[at]] * (nth == 0) + values]
            widths[at] = min(max(widths[at], *map(_width, cells)), 40)
            is_text = any(isinstance(value, str | list) for value in values)
            pad = str.ljust if is_text else str.rjust
            columns.append([pad(cell, widths[at] + len(cell) - _width(cell)) for cell in cells])
        yield from ("  ".join(row).rstrip(" ") for row in zip(*columns, strict=True))


def keywords(pairs):
    return re.sub(r"\s+", " ", ", ".join(f"{word} {rounded(weight)}" for word, weight in pairs))


def rounded(number):
    return f"{number:.3f}" if math.isfinite(number) else json.dumps(number)


def printable(text):
    return "".join(
        c if c.isprintable() or c in "\u200c\u200d" else c.encode("unicode_escape").decode()
        for c in text
    )


def _rows(batches):
    return [row for batch in batches for row in zip(*batch, strict=True)]


def _plain(value):
    return (value or "") if isinstance(value, str | None) else json.dumps(value)


def _csv_cell(value):
    if not isinstance(value, str | list):
        return _plain(value)
    guard = "'" if re.match(r"\s*[-=+@\t\r]", _plain(value)) else ""
    return '"' + guard + _plain(value).replace('"', '""') + '"'


def _width(text):
    shown = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in ("W", "F") else 1 for c in shown)
