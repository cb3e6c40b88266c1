"""Saving by name, on every platform: any spelling of a path, and a file that is in use."""

import ctypes
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from rapidtfidf import HashingVectorizer, load
from rapidtfidf._storage import atomic

from support.children import on_windows

MODEL = HashingVectorizer(n_features=7)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "model").write_bytes(b"old")
    return tmp_path / "model"


def contents(folder):
    return [file.read_bytes() for file in folder.iterdir()]


@pytest.mark.parametrize("name", ["spam.model", "é" * 99, "語" * 85], ids=["short", "long", "Han"])
def test_a_draft_is_named_after_its_target(tmp_path, name):
    with atomic.replacing(tmp_path / name):
        (draft,) = os.listdir(tmp_path)
    assert draft.startswith(name[:30])
    assert draft.endswith(".draft")
    assert draft.isprintable()
    assert os.listdir(tmp_path) == [name]


@pytest.mark.skipif(sys.platform == "win32", reason="a whole path may have only 260 characters")
def test_the_longest_name_leaves_room_for_a_draft(tmp_path):
    MODEL.save(tmp_path / ("x" * 255))
    assert os.listdir(tmp_path) == ["x" * 255]


def test_the_time_of_change_is_not_kept(path):
    os.utime(path, (0, 0))
    MODEL.save(path)
    assert path.stat().st_mtime > 0


def test_a_name_may_have_accents_spaces_and_brackets(tmp_path):
    (folder := tmp_path / "Données de José [1]").mkdir()
    for _ in "new", "replaced":
        MODEL.save(folder / "модель 語.model")
    assert [load(file).n_features for file in folder.iterdir()] == [7]


@on_windows
@pytest.mark.parametrize(
    "spelling",
    [
        lambda path: str(path),
        lambda path: path.as_posix(),
        lambda path: str(path).upper(),
        lambda path: str(path).removeprefix(path.drive),
        lambda path: f"{path.drive}{path.name}",
        lambda path: f"..\\{path.parent.name}\\{path.name}",
        lambda path: f"\\\\?\\{path}",
    ],
    ids=["plain", "slashes", "capitals", "no drive", "no root", "relative", "extended"],
)
def test_every_spelling_of_a_windows_path_replaces_the_same_file(path, monkeypatch, spelling):
    monkeypatch.chdir(path.parent)
    MODEL.save(spelling(path))
    assert load(path).n_features == load(spelling(path)).n_features == 7
    assert len(os.listdir()) == 1


def test_a_save_outlasts_a_brief_reader(path):
    with open(path, "rb") as reader:
        (closing := threading.Timer(0.1, reader.close)).start()
        MODEL.save(path)
        closing.join()
    assert load(path).n_features == 7


@on_windows
def test_a_file_that_stays_open_is_left_whole_and_the_cause_is_named(path):
    with open(path, "rb"), pytest.raises(PermissionError, match="open in a program") as caught:
        MODEL.save(path)
    assert caught.value.filename == str(path)
    assert contents(path.parent) == [b"old"]


@on_windows
def test_a_save_outlasts_a_reader_that_lets_no_one_write(path):
    import _winapi

    only_readers = 0x1
    reader = _winapi.CreateFile(
        str(path), _winapi.GENERIC_READ, only_readers, 0, _winapi.OPEN_EXISTING, 0, 0
    )
    (closing := threading.Timer(0.1, _winapi.CloseHandle, [reader])).start()
    MODEL.save(path)
    closing.join()
    assert load(path).n_features == 7


@on_windows
def test_a_read_only_file_on_windows_is_refused(path):
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        MODEL.save(path)
    assert contents(path.parent) == [b"old"]


def windows_acl(path):
    descriptor, size = ctypes.create_string_buffer(4096), ctypes.byref(ctypes.c_ulong())
    assert ctypes.windll.advapi32.GetFileSecurityW(str(path), 4, descriptor, 4096, size)
    # After the header, whose flags say how the list came to be.
    return descriptor.raw[20:]


@on_windows
def test_a_private_file_on_windows_stays_private(path):
    inherited, system, private = windows_acl(path), ctypes.windll.advapi32, ctypes.c_void_p()
    # Only the system and the administrators.
    rights = "D:P(A;;FA;;;SY)(A;;FA;;;BA)"
    parse = system.ConvertStringSecurityDescriptorToSecurityDescriptorW
    assert parse(rights, 1, ctypes.byref(private), None)
    assert system.SetFileSecurityW(str(path), 4, private)
    before = windows_acl(path)
    MODEL.save(path)
    assert windows_acl(path) == before != inherited


@pytest.mark.skipif(sys.platform != "darwin", reason="is about macOS")
def test_an_acl_on_macos_is_kept(path):
    subprocess.run(["chmod", "+a", "user:nobody deny read", path], check=True)
    MODEL.save(path)
    assert "user:nobody deny read" in subprocess.check_output(["ls", "-le", path], text=True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs fcntl")
@pytest.mark.parametrize("is_supported", [True, False])
def test_macos_is_asked_to_flush_the_drive_or_else_to_sync(tmp_path, monkeypatch, is_supported):
    import fcntl

    def control(descriptor, request):
        calls.append(request)
        if not is_supported:
            raise OSError

    calls = []
    monkeypatch.setattr(atomic.sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", "flush", raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda descriptor: calls.append("sync"))
    with atomic.replacing(Path(tmp_path, "new")):
        pass
    # Once for the file, and once for its folder.
    assert calls == 2 * (["flush"] if is_supported else ["flush", "sync"])
