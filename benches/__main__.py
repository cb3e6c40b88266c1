"""Run rapidtfidf beside scikit-learn and LeNLP, and print the tables."""

import argparse
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from . import cases, features, memory, results, serial, stages, stream, tables
from .corpora import SHAPES
from .speed import Timer

NAMES = {
    "speed": [case.name for case in cases.SPEED],
    "batches": [case.name for case in cases.BATCHES],
    "features": [feature.name for feature in features.FEATURES],
    "serial": [each.case.name for each in cases.SERIAL],
    "stages": list(stages.WORK),
    "memory": [each.case.name for each in cases.MEMORY],
    "scale": [each.case.name for each in cases.SCALE],
    "stream": list(stream.STREAMS),
}


def parse(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benches",
        description=__doc__,
        epilog=" ".join(f"Section {name}: {', '.join(names)}." for name, names in NAMES.items()),
    )
    parser.add_argument(
        "--corpora",
        type=Path,
        default=os.environ.get("RAPIDTFIDF_CORPORA") or None,
        metavar="DIR",
        help="directory of .jsonl.gz corpora (default: $RAPIDTFIDF_CORPORA, else generated text)",
    )
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="cases or sections")
    parser.add_argument("--repeats", type=int, default=10, help="rounds of a case (default: 10)")
    parser.add_argument("--record", action="store_true", help="write benches/results.json")
    args = parser.parse_args(argv)
    if unknown := set(args.only).difference(NAMES, *NAMES.values()):
        parser.error(f"no such case or section: {', '.join(sorted(unknown))} (see --help)")
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")
    for name in SHAPES if args.corpora else ():
        if not (args.corpora / f"{name}.jsonl.gz").is_file():
            parser.error(f"{args.corpora} has no {name}.jsonl.gz")
    return args


def measure(args: argparse.Namespace) -> Iterator[tuple[str, str, tables.Row]]:
    """Yield the section, name and result of each chosen case."""

    def chosen(section: str, name: str) -> bool:
        return not args.only or section in args.only or name in args.only

    timer = Timer(args.corpora, args.repeats)
    for section, section_cases in (("speed", cases.SPEED), ("batches", cases.BATCHES)):
        for case in section_cases:
            if chosen(section, case.name):
                yield section, case.name, timer.measure(case)
    for feature in features.FEATURES:
        if chosen("features", feature.name):
            yield "features", feature.name, features.measure(feature, args.corpora, args.repeats)
    for each in cases.SERIAL:
        if chosen("serial", each.case.name):
            yield "serial", each.case.name, serial.measure(each, args.corpora, args.repeats)
    # Stages are shares of one whole, so none is measured without the others.
    if not args.only or {"stages", *stages.WORK}.intersection(args.only):
        if shutil.which(stages.COMMAND[0]):
            for name, row in stages.measure(args.corpora).items():
                yield "stages", name, row
        else:
            print("Stages are measured only where cargo is installed.", file=sys.stderr)
    if not memory.AVAILABLE:
        print("Memory, scale and streams are measured only on Linux with glibc.", file=sys.stderr)
        return
    peaks = [each for each in cases.MEMORY if chosen("memory", each.case.name)]
    for name, row in memory.measure_peaks(peaks, args.corpora):
        yield "memory", name, row
    for each in cases.SCALE:
        if chosen("scale", each.case.name):
            yield "scale", each.case.name, memory.measure_growth(each, args.corpora, args.repeats)
    for name in stream.STREAMS:
        if chosen("stream", name):
            yield "stream", name, stream.measure_stream(name)


def main(argv: list[str] | None = None, path: Path = results.PATH) -> None:
    args = parse(argv)
    conditions = results.conditions(args.corpora)
    recorded = results.read(path) if args.record and args.only and path.exists() else {}
    if recorded and recorded["conditions"] != conditions:
        sys.exit(f"{path.name} was recorded under other conditions; record without --only")

    print(", ".join(f"{name}: {value}" for name, value in conditions.items()), flush=True)
    found: dict[str, dict[str, tables.Row]] = {section: {} for section in NAMES}
    for section, name, row in measure(args):
        found[section][name] = row
        cells = tables.SECTIONS[section](row).items()
        print(f"{name}:", "; ".join(f"{k} {v}" for k, v in cells if v), file=sys.stderr)
    for section, rows in found.items():
        if rows:
            print(f"\n{section}\n\n{tables.table(rows, tables.SECTIONS[section])}")
    if any("lenlp" in row for row in found["speed"].values()):
        print("\n† LeNLP's output differs from scikit-learn's.")

    timed = found["speed"] | found["batches"] | found["features"]
    if wrong := [name for name, row in timed.items() if not tables.is_right(row)]:
        sys.exit(f"The output is wrong in: {', '.join(wrong)}")
    if args.record:
        for section, names in NAMES.items():
            merged = recorded.get(section, {}) | found[section]
            found[section] = {name: merged[name] for name in names if name in merged}
        results.write({"conditions": conditions} | found, path)


if __name__ == "__main__":
    main()
