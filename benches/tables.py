"""Formats results as Markdown tables that also read well in a terminal.

Each `*_cells` function turns one case's result into its cells, by column heading.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Row: TypeAlias = dict[str, Any]


def is_correct(row: Row) -> bool:
    return (
        row["same"] if "same" in row else row["one_thread"]["same"] and row["all_threads"]["same"]
    )


def speedup(row: Row, of: str = "all_threads", over: str = "sklearn") -> float:
    return row[over]["seconds"] / row[of]["seconds"]


def figure(value: float) -> str:
    """Format a number with two or three significant digits, or as an integer from 10 up."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{figure(seconds / size)} {unit}"


def megabytes(size: float) -> str:
    return f"{figure(size / 1e6)} MB"


def ratio(value: float, base: float) -> str:
    return f"{value / base:.2f}x" if base else ""


def times(row: Row) -> dict[str, str]:
    return {
        "scikit-learn": duration(row["sklearn"]["seconds"]),
        "one thread": duration(row["one_thread"]["seconds"]),
        "all threads": duration(row["all_threads"]["seconds"]),
        "gain from threads": f"{speedup(row, over='one_thread'):.2f}x",
    }


def timing_cells(row: Row) -> dict[str, str]:
    lenlp = ""
    if "lenlp" in row:
        lenlp = f"{figure(speedup(row, over='lenlp'))}x" + ("" if row["lenlp"]["same"] else " †")
    return times(row) | {"speedup over LeNLP": lenlp}


def speedup_cells(row: Row) -> dict[str, str]:
    return {
        "speedup, one thread": f"{figure(speedup(row, 'one_thread'))}x",
        "speedup, all threads": f"{figure(speedup(row))}x",
    }


def speed_cells(row: Row) -> dict[str, str]:
    if not is_correct(row):
        return {"all threads": "WRONG OUTPUT"}
    return timing_cells(row) | speedup_cells(row)


def batch_cells(row: Row) -> dict[str, str]:
    return times(row) if is_correct(row) else {"all threads": "WRONG OUTPUT"}


def feature_cells(row: Row) -> dict[str, str]:
    if not is_correct(row):
        return {"time": "WRONG OUTPUT"}
    ours, baseline = row["ours"]["seconds"], row["baseline"]["seconds"]
    slower, faster = f"{figure(ours / baseline)}x as long", f"{figure(baseline / ours)}x as fast"
    return {
        "time": duration(ours),
        "baseline": row["baseline"]["call"],
        "baseline time": duration(baseline),
        "comparison": slower if ours > baseline else faster,
    }


def search_cells(row: Row) -> dict[str, str]:
    if not is_correct(row):
        return {"time": "WRONG OUTPUT"}
    ours = row["ours"]["seconds"]
    others = {label: side["seconds"] for label, side in row["others"].items()}
    if not others:
        return {"time": duration(ours)}
    fastest, *slower = sorted(others, key=others.__getitem__)
    return {
        "time": duration(ours),
        "baseline": fastest,
        "baseline time": duration(others[fastest]),
        "speedup": f"{figure(others[fastest] / ours)}x",
        "other speedups": ", ".join(
            f"{figure(others[name] / ours)}x over {name}" for name in slower
        ),
    }


def similarity_cells(row: Row) -> dict[str, str]:
    if not is_correct(row):
        return {"time": "WRONG OUTPUT"}
    ours, sklearn = row["ours"]["seconds"], row["others"]["scikit-learn"]["seconds"]
    return {
        "time": duration(ours),
        "scikit-learn": duration(sklearn),
        "speedup": f"{figure(sklearn / ours)}x",
    }


def scale_cells(row: Row) -> dict[str, str]:
    small, large = row["small"], row["large"]
    return {
        "time": f"{duration(small['seconds'])} to {duration(large['seconds'])}",
        "time factor": ratio(large["seconds"], small["seconds"]),
        "memory": f"{megabytes(small['bytes'])} to {megabytes(large['bytes'])}",
        "memory factor": ratio(large["bytes"], small["bytes"]),
    }


def growth_cells(row: Row) -> dict[str, str]:
    if not is_correct(row):
        return {"time": "WRONG OUTPUT"}
    small, large = row["small"]["documents"], row["large"]["documents"]
    return {"documents": f"{small:,} to {large:,}"} | scale_cells(row)


def live_cells(row: Row) -> dict[str, str]:
    if not is_correct(row):
        return {"search": "WRONG OUTPUT"}
    columns = {
        "search": ("search", duration),
        "add, then search": ("add", duration),
        "replace, then search": ("replace", duration),
        "searches beside a writer": ("beside", "{:.0%}".format),
        "memory": ("bytes", megabytes),
    }
    return {
        heading: f"{shown(row['ours'][name])} ({shown(row['tantivy'][name])})"
        for heading, (name, shown) in columns.items()
    }


def predict_cells(row: Row) -> dict[str, str]:
    if not is_correct(row):
        return {"time": "WRONG OUTPUT"}

    def time_of(side: str) -> str:
        tail = f" (p99 {duration(row[side]['p99'])})" if "p99" in row[side] else ""
        return duration(row[side]["seconds"]) + tail

    cells = {
        "time": time_of("ours"),
        "scikit-learn": time_of("sklearn"),
        "speedup": f"{figure(speedup(row, 'ours'))}x",
    }
    if "onnxruntime" not in row:
        return cells
    return cells | {
        "onnxruntime": time_of("onnxruntime"),
        "speedup over onnxruntime": f"{figure(speedup(row, 'ours', over='onnxruntime'))}x",
        "onnxruntime mismatches": f"{row['onnxruntime']['differs']:.1%}",
    }


def serial_cells(row: Row) -> dict[str, str]:
    one, two, serial = row["one_thread"], row["two_threads"], row["serial"]
    fraction = serial / one
    return {
        "one thread": duration(one),
        "two threads": duration(two),
        "gain from threads": ratio(one, two),
        "serial time": duration(serial),
        "serial fraction": f"{fraction:.1%}",
    } | {
        f"predicted, {cores} cores": f"at most {figure(1 / (fraction + (1 - fraction) / cores))}x"
        for cores in (16, 64)
    }


def stage_cells(row: Row) -> dict[str, str]:
    return {"work": row["work"]} | {
        corpus: f"{seconds * 1e3:.1f} ms, {seconds / whole:3.0%}"
        for corpus, (seconds, whole) in row["times"].items()
    }


def memory_cells(row: Row) -> dict[str, str]:
    two, sixteen = row["two_threads"], row["sixteen_threads"]
    return {
        "scikit-learn": megabytes(row["sklearn"]),
        "2 threads": megabytes(two),
        "relative to scikit-learn": ratio(two, row["sklearn"]),
        "16 threads": megabytes(sixteen),
        "relative to 2 threads": ratio(sixteen, two),
    }


def stream_cells(row: Row) -> dict[str, str]:
    return {
        "text": megabytes(row["text"]),
        "terms": f"{row['terms']:,}",
        "time": duration(row["seconds"]),
        "peak": megabytes(row["peak"]),
        "growth": megabytes(row["growth"]),
        "growth per term": f"{row['growth'] / row['terms']:.0f} B",
    }


def paired_cells(row: Row) -> dict[str, str]:
    if "old" not in row:
        return {"old": "", "new": "", "ratio": row.get("failure") or row["unsupported"]}
    low, middle, high = np.percentile(np.divide(row["old"], row["new"]), [25, 50, 75])
    return {
        "old": duration(np.median(row["old"])),
        "new": duration(np.median(row["new"])),
        "ratio": f"{middle:.3f}",
        "quartiles": f"{low:.3f} to {high:.3f}",
    }


def legend_cells(row: Row) -> dict[str, str]:
    call = row["call"].replace("|", r"\|")
    return {"call": f"`{call}`", "corpus": row["corpus"]}


SECTIONS = {
    "speed": speed_cells,
    "batches": batch_cells,
    "features": feature_cells,
    "scripts": feature_cells,
    "search": search_cells,
    "growth": growth_cells,
    "live": live_cells,
    "matching": search_cells,
    "matching-growth": growth_cells,
    "similarity": similarity_cells,
    "predict": predict_cells,
    "serial": serial_cells,
    "stages": stage_cells,
    "memory": memory_cells,
    "scale": scale_cells,
    "stream": stream_cells,
}


def line(name: str, cells: dict[str, str]) -> str:
    return f"{name}: " + "; ".join(f"{head} {cell}" for head, cell in cells.items() if cell)


def table(rows: dict[str, Row], cells: Callable[[Row], dict[str, str]], align: str = ">") -> str:
    """Lay out one line for each case; a case's missing cells are left blank."""
    if not rows:
        return "Not measured."
    lines = [{"case": name} | cells(row) for name, row in rows.items()]
    columns = []
    for head in max(lines, key=len):
        side = "<" if head == "case" else align
        body = [line.get(head, "") for line in lines]
        width = max(map(len, [head, *body]))
        rule = "-" * (width - 1) + (":" if side == ">" else "-")
        columns.append([f"{cell:{side}{width}}" for cell in (head, rule, *body)])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))
