"""How an estimator shows itself in a terminal and in a notebook."""

import html
import itertools
from collections.abc import Mapping
from typing import Any

WIDTH = 80
MAX_ITEMS = 30
MAX_VALUE_LENGTH = 700


def as_call(name: str, params: Mapping[str, Any]) -> str:
    """Write the call that makes the estimator, its lines filled and aligned."""
    arguments = [f"{key}={_brief(value)}" for key, value in params.items()]
    lines = [f"{name}({''.join(arguments[:1])}"]
    for argument in arguments[1:]:
        if len(lines[-1]) + len(f", {argument})") <= WIDTH:
            lines[-1] += f", {argument}"
        else:
            lines[-1] += ","
            lines.append(" " * (len(name) + 1) + argument)
    return "\n".join(lines) + ")"


def as_html(call: str, params: Mapping[str, Any], is_fitted: bool) -> str:
    rows = "".join(
        f"<tr><td>{html.escape(key)}</td><td><code>{html.escape(_brief(value))}</code></td></tr>"
        for key, value in params.items()
    )
    status = "fitted" if is_fitted else "not fitted"
    summary = f"<summary><code>{html.escape(call)}</code> ({status})</summary>"
    return f"<details>{summary}<table>{rows}</table></details>"


def _brief(value: Any) -> str:
    if type(value) in (list, tuple, dict) and len(value) > MAX_ITEMS:
        items = value.items() if isinstance(value, dict) else value
        head = repr(type(value)(itertools.islice(items, MAX_ITEMS)))
        return f"{head[:-1]}, ...{head[-1]}"
    text, half = repr(value), MAX_VALUE_LENGTH // 2
    return text if len(text) <= MAX_VALUE_LENGTH else f"{text[:half]}...{text[-half:]}"
