"""Benchmark rapidtfidf against other libraries, or another commit, and print the tables."""

import argparse
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from . import (
    against,
    builds,
    cases,
    features,
    live,
    matching,
    memory,
    predict,
    results,
    scripts,
    search,
    serial,
    similarity,
    stages,
    stream,
    tables,
    workloads,
)
from .corpora import SHAPES, is_available
from .speed import Timer

ROUNDS = 10
NAMES = {
    "speed": [case.name for case in cases.SPEED],
    "batches": [case.name for case in cases.BATCHES],
    "features": [feature.name for feature in features.FEATURES],
    "scripts": [feature.name for feature in scripts.FEATURES],
    "search": [case.name for case in search.CASES],
    "growth": [case.name for case in search.GROWTH_CASES],
    "live": [case.name for case in live.CASES],
    "matching": [case.name for case in matching.CASES],
    "matching-growth": [case.name for case in matching.GROWTH_CASES],
    "similarity": [case.name for case in similarity.CASES],
    "predict": [case.name for case in predict.CASES],
    "serial": [case.name for case in cases.SERIAL],
    "stages": list(stages.WORK),
    "memory": [case.name for case in cases.MEMORY],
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
    parser.add_argument(
        "--repeats",
        type=int,
        metavar="N",
        help=f"rounds of a case (default: {ROUNDS}, or {against.ROUNDS} with --against)",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--record", action="store_true", help="write benches/results.json")
    mode.add_argument(
        "--against",
        nargs="+",
        default=[],
        metavar=("OLD", "NEW"),
        help="build commit OLD, and compare it with the current build or with commit NEW",
    )
    parser.add_argument(
        "--threads",
        type=int,
        metavar="N",
        help="threads of both builds in --against (default: all)",
    )
    args = parser.parse_args(argv)
    if args.repeats is None:
        args.repeats = against.ROUNDS if args.against else ROUNDS
    # The cases of `index` and `command` only compare two builds.
    paired = [*workloads.SECTIONS, *workloads.WORKLOADS] if args.against else []
    if unknown := set(args.only).difference(NAMES, *NAMES.values(), paired):
        parser.error(f"no such case or section: {', '.join(sorted(unknown))} (see --help)")
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")
    if len(args.against) > 2:
        parser.error("--against takes one commit or two")
    if args.against and (
        rest := set(args.only).difference(workloads.SECTIONS, workloads.WORKLOADS)
    ):
        parser.error(f"--against does not cover: {', '.join(sorted(rest))}")
    if args.threads is not None and not args.against:
        parser.error("--threads needs --against")
    if args.threads is not None and args.threads < 1:
        parser.error("--threads must be at least 1")
    for name in SHAPES if args.corpora else ():
        if not (args.corpora / f"{name}.jsonl.gz").is_file():
            parser.error(f"{args.corpora} has no {name}.jsonl.gz")
    return args


def is_chosen(only: list[str], section: str, name: str) -> bool:
    return not only or section in only or name in only


def measure_search(args: argparse.Namespace) -> Iterator[tuple[str, str, tables.Row]]:
    # `--only search` includes the section `growth`.
    only = [*args.only, "growth"] if "search" in args.only else args.only
    sections: list[tuple[str, list[Any], Callable[..., tables.Row]]] = [
        ("search", search.CASES, search.measure),
        ("growth", search.GROWTH_CASES if memory.AVAILABLE else [], search.measure_growth),
        ("matching", matching.CASES, search.measure),
        (
            "matching-growth",
            matching.GROWTH_CASES if memory.AVAILABLE else [],
            search.measure_growth,
        ),
        ("similarity", similarity.CASES, search.measure),
    ]
    for section, section_cases, measure_case in sections:
        for case in section_cases:
            if not is_chosen(only, section, case.name):
                continue
            if all(is_available(corpus, args.corpora) for corpus in case.corpora):
                yield section, case.name, measure_case(case, args.corpora, args.repeats)
            else:
                print(f"{case.name} needs {' and '.join(case.corpora)}.", file=sys.stderr)


def measure(args: argparse.Namespace) -> Iterator[tuple[str, str, tables.Row]]:
    """Yield the section, name and result of each chosen case."""
    chosen = partial(is_chosen, args.only)
    timer = Timer(args.corpora, args.repeats)
    for section, section_cases in (("speed", cases.SPEED), ("batches", cases.BATCHES)):
        for case in section_cases:
            if chosen(section, case.name):
                yield section, case.name, timer.measure(case)
    for section, compared in ("features", features.FEATURES), ("scripts", scripts.FEATURES):
        for feature in compared:
            if chosen(section, feature.name):
                yield section, feature.name, features.measure(feature, args.corpora, args.repeats)
    yield from measure_search(args)
    for case in predict.CASES:
        if chosen("predict", case.name):
            yield "predict", case.name, predict.measure(case, args.corpora, args.repeats)
    predict.models.cache_clear()
    for case in cases.SERIAL:
        if chosen("serial", case.name):
            yield "serial", case.name, serial.measure(case, args.corpora, args.repeats)
    # The stages add up to one call, so they are always measured together.
    if not args.only or {"stages", *stages.WORK}.intersection(args.only):
        if shutil.which(stages.COMMAND[0]):
            for name, row in stages.measure(args.corpora).items():
                yield "stages", name, row
        else:
            print("Stages are measured only where cargo is installed.", file=sys.stderr)
    if not memory.AVAILABLE:
        print(
            "Memory, scale, growth, streams and the live index need Linux with glibc.",
            file=sys.stderr,
        )
        return
    for case in live.CASES:
        if chosen("live", case.name):
            yield "live", case.name, live.measure(case, args.corpora)
    peaks = [case for case in cases.MEMORY if chosen("memory", case.name)]
    for name, row in memory.measure_peaks(peaks, args.corpora):
        yield "memory", name, row
    for each in cases.SCALE:
        if chosen("scale", each.case.name):
            yield "scale", each.case.name, memory.measure_growth(each, args.corpora, args.repeats)
    for name in stream.STREAMS:
        if chosen("stream", name):
            yield "stream", name, stream.measure_stream(name)


def compare(args: argparse.Namespace) -> None:
    old, new, *_ = *builds.build_commits(args.against), builds.current()
    names = [
        name
        for section, members in workloads.SECTIONS.items()
        for name in members
        if is_chosen(args.only, section, name)
    ]
    conditions = results.conditions(args.corpora)
    print(", ".join(f"{name}: {conditions[name]}" for name in ("text", "processor", "Python")))
    against.compare(old, new, names, args.corpora, args.repeats, args.threads)


def main(argv: list[str] | None = None, path: Path = results.PATH) -> None:
    args = parse(argv)
    if args.against:
        compare(args)
        return
    conditions = results.conditions(args.corpora)
    recorded = results.read(path) if args.record and args.only and path.exists() else {}
    for section, names in NAMES.items() if recorded else ():
        is_in_part = section not in args.only and not set(args.only).isdisjoint(names)
        if is_in_part and results.conditions_of(section, recorded) != conditions:
            sys.exit(f"{section} was recorded under other conditions; record the whole section")

    print(", ".join(f"{name}: {value}" for name, value in conditions.items()), flush=True)
    found: dict[str, dict[str, tables.Row]] = {section: {} for section in NAMES}
    for section, name, row in measure(args):
        found[section][name] = row
        print(tables.line(name, tables.SECTIONS[section](row)), file=sys.stderr)
    for section, rows in found.items():
        if rows:
            print(f"\n{section}\n\n{tables.table(rows, tables.SECTIONS[section])}")
    if any("lenlp" in row for row in found["speed"].values()):
        print("\n† LeNLP's output differs from scikit-learn's.")

    unchecked = "serial", "stages", "memory", "scale", "stream"
    checked = [
        case for section in NAMES if section not in unchecked for case in found[section].items()
    ]
    if wrong := [name for name, row in checked if not tables.is_correct(row)]:
        sys.exit(f"The output is wrong in: {', '.join(wrong)}")
    if args.record:
        usual = recorded.get("conditions", conditions)
        others = recorded.get("other_conditions", {}) | {s: conditions for s in found if found[s]}
        others = {section: it for section, it in others.items() if it != usual}
        for section, names in NAMES.items():
            merged = recorded.get(section, {}) | found[section]
            found[section] = {name: merged[name] for name in names if name in merged}
        results.write({"conditions": usual, "other_conditions": others} | found, path)


if __name__ == "__main__":
    main()
