"""`match` and `dedupe`: their arguments, and columns or frames in and out."""

from numbers import Real
from typing import Any, Literal

import numpy as np

from .. import _core
from .._errors import InvalidParameterError, brief
from .comparison import Comparison, Side


def match(
    left: Any,
    right: Any,
    *,
    on: Any = None,
    right_on: Any = None,
    by: Any = None,
    right_by: Any = None,
    k: int | None = 1,
    threshold: float = 0.6,
    how: Literal["inner", "left"] = "inner",
    numbers: Literal["must_match", "ignore"] = "ignore",
    transliterate: bool = False,
    vectorizer: Any = None,
) -> Any:
    """Find the most similar rows of ``right`` for each row of ``left``: a fuzzy join.

    Parameters
    ----------
    left, right : columns of text, or pandas, polars or Arrow frames
        A row whose text or key is missing matches nothing.
    on, right_on : name or list of names
        The frames' column of text. Several are joined by spaces. ``right_on`` defaults to ``on``.
    by, right_by : name or list of names; beside columns of text, a column
        Keys, which must be equal. For frames, ``right_by`` defaults to ``by``.
    k : int or None
        The most matches for a row, or None for all.
    threshold : float
        The least score, from 0 to 1.
    how : "inner" or "left"
        With "left", a row of a frame that has no match is kept.
    numbers : "ignore" or "must_match"
        Whether rows may match although their numbers, or signs such as that of C#, differ.
    transliterate : bool
        Whether to compare every script by its spelling in Latin letters.
    vectorizer : vectorizer or None
        Replaces the default cleaning and terms. If it is unfitted, a copy is fitted on both sides.

    Returns
    -------
    dict of numpy arrays, or a frame
        For columns, the positions ``left`` and ``right``, and ``score``. For frames, the columns
        of both sides and ``score``. Rows are in the order of ``left``, and then best first.

    Examples
    --------
    >>> from rapidtfidf import match
    >>> found = match(["I.B.M.", "Quux", "Lodz"], ["Łódź", "IBM"])
    >>> found["left"].tolist(), found["right"].tolist()
    ([0, 2], [1, 0])
    """
    _check(threshold, numbers)
    _check_choice("how", how, "inner", "left")
    _check_choice("transliterate", transliterate, False, True)
    most = _core.checked_k(k)

    def compare(*sides: Side) -> Any:
        if len(sides[0].keys) != len(sides[1].keys):
            raise InvalidParameterError(
                "by and right_by must both be given, with equally many columns"
            )
        comparison = Comparison(list(sides), numbers, bool(transliterate), vectorizer)
        return comparison.matches(most, threshold)

    if on is None:
        if right_on is not None or how == "left":
            given = "how='left'" if right_on is None else "right_on"
            raise InvalidParameterError(f"{given} needs frames, and `on` to name their column")
        return compare(_column(left, by, "left"), _column(right, right_by, "right"))

    from .frames import Frame, Join

    frames = Frame(left, "left"), Frame(right, "right")
    join = Join(*frames)
    right_side = frames[1].side(
        on if right_on is None else right_on, by if right_by is None else right_by
    )
    return join.rows(compare(frames[0].side(on, by), right_side), how)


def dedupe(
    rows: Any,
    *,
    on: Any = None,
    by: Any = None,
    threshold: float = 0.85,
    numbers: Literal["must_match", "ignore"] = "must_match",
    vectorizer: Any = None,
) -> Any:
    """Give each row a representative: the most similar earlier one, or else the row itself.

    Every row reaches ``threshold`` with its own representative, so groups never chain. The
    parameters are those of ``match``.

    Returns
    -------
    dict of numpy arrays, or a frame
        ``representative``, a position, and ``score`` for each row. A frame gains those columns.

    Examples
    --------
    >>> from rapidtfidf import dedupe
    >>> dedupe(["Acme Trust 7", "Acme Trust 8", "ACME TRUST #7"])["representative"].tolist()
    [0, 1, 0]
    """
    _check(threshold, numbers)

    def compare(side: Side) -> Any:
        return Comparison([side], numbers, False, vectorizer).duplicates(threshold)

    if on is None:
        return compare(_column(rows, by, "rows"))

    from .frames import Frame

    frame = Frame(rows, "rows")
    frame.refuse_to_overwrite("representative", "score")
    return frame.with_table(compare(frame.side(on, by)))


def _column(texts: Any, keys: Any, name: str) -> Side:
    if hasattr(type(texts), "columns") and getattr(texts, "ndim", 2) != 1:
        raise InvalidParameterError(f"{name} is a frame, so `on` must name its column of text")
    if isinstance(texts, set | frozenset):
        raise InvalidParameterError(f"{name} is a set, whose items have no positions: pass a list")
    return Side({name: texts}, [] if keys is None else [keys])


def _check(threshold: Any, numbers: Any) -> None:
    is_number = isinstance(threshold, Real) and not isinstance(threshold, bool)
    if not (is_number and 0 <= threshold <= 1):
        raise InvalidParameterError(f"threshold must be from 0 to 1, not {brief(threshold)}")
    _check_choice("numbers", numbers, "must_match", "ignore")


def _check_choice(name: str, value: Any, first: Any, second: Any) -> None:
    if not isinstance(value, str | bool | np.bool_) or value not in (first, second):
        raise InvalidParameterError(f"{name} must be {first!r} or {second!r}, not {brief(value)}")
