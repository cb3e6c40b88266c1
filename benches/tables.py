"""Turns results into Markdown tables that also read well in a terminal."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Row: TypeAlias = dict[str, Any]


def is_right(row: Row) -> bool:
    return (
        row["same"] if "same" in row else row["one_thread"]["same"] and row["all_threads"]["same"]
    )


def speedup(row: Row, of: str = "all_threads", over: str = "sklearn") -> float:
    return row[over]["seconds"] / row[of]["seconds"]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{figure(seconds / size)} {unit}"


def megabytes(size: float) -> str:
    return f"{figure(size / 1e6)} MB"


def at_least(ratio: float, target: float) -> str:
    return f"{figure(ratio)}x" + (f" (misses {target:g}x)" if ratio < target else "")


def at_most(value: float, base: float, target: float | None) -> str:
    if not base:
        return ""
    note = f" ({'misses' if value / base > target else 'target'} {target:g})" if target else ""
    return f"{value / base:.2f}{note}"


def times(row: Row) -> dict[str, str]:
    return {
        "scikit-learn": duration(row["sklearn"]["seconds"]),
        "one thread": duration(row["one_thread"]["seconds"]),
        "all threads": duration(row["all_threads"]["seconds"]),
    }


def speed_cells(row: Row) -> dict[str, str]:
    if not is_right(row):
        return {"all threads": "WRONG OUTPUT"}
    lenlp = ""
    if "lenlp" in row:
        lenlp = f"{figure(speedup(row, over='lenlp'))}x" + ("" if row["lenlp"]["same"] else " †")
    return times(row) | {
        "ratio, one": at_least(speedup(row, "one_thread"), row["one_thread_target"]),
        "ratio, all": at_least(speedup(row), row["target"]),
        "target": f"{row['target']:g}x",
        "all over one": f"{speedup(row, over='one_thread'):.2f}x",
        "over LeNLP": lenlp,
    }


def headline_cells(row: Row) -> dict[str, str]:
    return {
        "one thread": f"{figure(speedup(row, 'one_thread'))}x",
        "all threads": f"{figure(speedup(row))}x",
    }


def batch_cells(row: Row) -> dict[str, str]:
    if not is_right(row):
        return {"all threads": "WRONG OUTPUT"}
    return times(row) | {"all over one": f"{speedup(row, over='one_thread'):.2f}x"}


def feature_cells(row: Row) -> dict[str, str]:
    if not is_right(row):
        return {"time": "WRONG OUTPUT"}
    ours, baseline = row["ours"]["seconds"], row["baseline"]["seconds"]
    return {
        "time": duration(ours),
        "baseline": row["baseline"]["call"],
        "its time": duration(baseline),
        "ours over it": "" if row["at_least"] else at_most(ours, baseline, row["at_most"]),
        "times faster": at_least(baseline / ours, row["at_least"]) if row["at_least"] else "",
    }


def search_cells(row: Row) -> dict[str, str]:
    if not is_right(row):
        return {"time": "WRONG OUTPUT"}
    ours = row["ours"]["seconds"]
    others = {label: side["seconds"] for label, side in row["others"].items()}
    cells = {"work": row["work"], "time": duration(ours)}
    if not others:
        return cells
    fastest, *slower = sorted(others, key=others.__getitem__)
    return cells | {
        "baseline": fastest,
        "its time": duration(others[fastest]),
        "times faster": at_least(others[fastest] / ours, row["target"] or 0),
        "target": f"{row['target']:g}x" if row["target"] else "",
        "also": ", ".join(f"{figure(others[label] / ours)}x {label}" for label in slower),
    }


def growth_cells(row: Row) -> dict[str, str]:
    if not is_right(row):
        return {"time": "WRONG OUTPUT"}
    small, large = row["small"], row["large"]
    cells = {"work": row["work"], "documents": f"{small['documents']:,} to {large['documents']:,}"}
    for head, unit, show in ("time", "seconds", duration), ("memory", "bytes", megabytes):
        cells[head] = f"{show(small[unit])} to {show(large[unit])}"
        if target := row[f"{unit}_target"]:
            cells[head] += f" ({'misses' if large[unit] > target else 'target'} {show(target)})"
        cells[f"{head} factor"] = at_most(large[unit], small[unit], row["factor_target"])
    return cells


def predict_cells(row: Row) -> dict[str, str]:
    if not is_right(row):
        return {"time": "WRONG OUTPUT"}

    def time_of(side: str) -> str:
        tail = f" (p99 {duration(row[side]['p99'])})" if "p99" in row[side] else ""
        return duration(row[side]["seconds"]) + tail

    cells = {
        "work": row["work"],
        "time": time_of("ours"),
        "scikit-learn": time_of("sklearn"),
        "times faster": at_least(speedup(row, "ours"), row["target"] or 0),
        "target": f"{row['target']:g}x" if row["target"] else "",
    }
    if "onnxruntime" not in row:
        return cells
    return cells | {
        "onnxruntime": time_of("onnxruntime"),
        "over it": at_least(speedup(row, "ours", over="onnxruntime"), 1),
        "its answers that differ": f"{row['onnxruntime']['differs']:.1%}",
    }


def serial_cells(row: Row) -> dict[str, str]:
    one, two, serial = row["one_thread"], row["two_threads"], row["serial"]
    share, target = serial / one, row["share_target"]
    note = f" ({'target' if share < target else 'misses'} {target:.0%})" if target else ""
    return {
        "one thread": duration(one),
        "two threads": duration(two),
        "two over one": at_least(one / two, row["ratio_target"]),
        "serial": duration(serial),
        "share": f"{share:.1%}{note}",
    } | {
        f"predicted, {cores} cores": f"at most {figure(1 / (share + (1 - share) / cores))}x"
        for cores in (16, 64)
    }


def stage_cells(row: Row) -> dict[str, str]:
    return {
        "work": row["work"],
        "time": f"{row['seconds'] * 1e3:.1f} ms",
        "share": f"{row['seconds'] / row['whole']:.0%}",
    }


def memory_cells(row: Row) -> dict[str, str]:
    two, sixteen = row["two_threads"], row["sixteen_threads"]
    return {
        "scikit-learn": megabytes(row["sklearn"]),
        "2 threads": megabytes(two),
        "share": at_most(two, row["sklearn"], row["share_target"]),
        "16 threads": megabytes(sixteen),
        "16 over 2": at_most(sixteen, two, row["threads_target"]),
    }


def scale_cells(row: Row) -> dict[str, str]:
    small, large = row["small"], row["large"]
    return {
        "time": f"{duration(small['seconds'])} to {duration(large['seconds'])}",
        "time factor": at_most(large["seconds"], small["seconds"], row["time_target"]),
        "memory": f"{megabytes(small['bytes'])} to {megabytes(large['bytes'])}",
        "memory factor": at_most(large["bytes"], small["bytes"], row["memory_target"]),
    }


def stream_cells(row: Row) -> dict[str, str]:
    verdict = "misses" if row["peak"] >= row["target"] else "target"
    return {
        "text": megabytes(row["text"]),
        "terms": f"{row['terms']:,}",
        "time": duration(row["seconds"]),
        "peak": f"{megabytes(row['peak'])} ({verdict} {megabytes(row['target'])})",
        "growth": megabytes(row["growth"]),
        "growth a term": f"{row['growth'] / row['terms']:.0f} B",
    }


def paired_cells(row: Row) -> dict[str, str]:
    if "old" not in row:
        return {"old": "", "new": "", "ratio": row.get("fault") or row["lacking"]}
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
    "search": search_cells,
    "growth": growth_cells,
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
