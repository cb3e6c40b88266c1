"""Builds a commit as a release wheel, once, and keeps it unpacked where it can be imported."""

import io
import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZipFile

import rapidtfidf

ROOT = Path(__file__).parent.parent
MATURIN = [sys.executable, "-m", "maturin"]


class Build(NamedTuple):
    label: str
    # The folder that contains the package.
    folder: Path


def current() -> Build:
    return Build("current", Path(rapidtfidf.__file__).parent.parent)


def build_commits(names: list[str], repository: Path = ROOT) -> list[Build]:
    """Return a build of each commit. A bad name ends the run before anything is built."""
    commits = [_resolve(name, repository) for name in names]
    return [Build(commit[:7], _built(commit, repository)) for commit in commits]


def _resolve(name: str, repository: Path) -> str:
    command = ["git", "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"]
    found = subprocess.run(command, cwd=repository, stdout=subprocess.PIPE, text=True, check=False)
    if found.returncode:
        sys.exit(f"{name!r} names no commit in {repository}")
    return found.stdout.strip()


def _built(commit: str, repository: Path) -> Path:
    # Windows lacks it, and runs the rest of the benchmark.
    import fcntl

    store = repository / ".builds"
    folder = store / f"{commit}-{sysconfig.get_config_var('SOABI')}"
    store.mkdir(exist_ok=True)
    with (store / "lock").open("w") as lock:
        # Cargo compares timestamps, so a concurrent build could make our sources look up to date.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            print(f"Building {commit[:7]} into {folder}", file=sys.stderr)
            # Unpack and then rename, so that an interrupted run leaves no partial build.
            with TemporaryDirectory() as source, TemporaryDirectory(dir=store) as staging:
                _export(commit, repository, Path(source))
                with ZipFile(_wheel(commit, Path(source), store / "target")) as wheel:
                    wheel.extractall(unpacked := Path(staging, "wheel"))
                unpacked.rename(folder)
    return folder


def _export(commit: str, repository: Path, source: Path) -> None:
    archive = subprocess.check_output(["git", "archive", "--format=zip", commit], cwd=repository)
    # Unlike tar, ZipFile dates each file now. With the commit's date, cargo would find the
    # sources older than the last build in the shared target folder, and reuse that build.
    with ZipFile(io.BytesIO(archive)) as files:
        files.extractall(source)


def _wheel(commit: str, source: Path, target: Path) -> Path:
    options = ["--release", "--locked", "--interpreter", sys.executable, "--out", "dist"]
    run = subprocess.run(
        [*MATURIN, "build", *options],
        cwd=source,
        env=os.environ | {"CARGO_TARGET_DIR": str(target), "PYO3_PYTHON": sys.executable},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if run.returncode:
        sys.exit(f"{run.stdout}\nCould not build {commit[:7]}; maturin's output is above.")
    (wheel,) = source.glob("dist/*.whl")
    return wheel
