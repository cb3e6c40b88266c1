"""On Linux, a save keeps owners, modes and ACLs, and writes to a descriptor where it stands."""

import errno
import io
import os
import stat
import struct
import subprocess
import sys
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from rapidtfidf import HashingVectorizer, load
from rapidtfidf._storage import atomic

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's owners and /proc")

MODEL = HashingVectorizer()
USER, GROUP, TEAM = 60_001, 60_002, 60_003
ACL = "system.posix_acl_access"
as_root = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs root")


@pytest.fixture
def data():
    MODEL.save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def path(data):
    """An old file in a folder that any user may write. `data` has imported what a save needs."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        Path(folder, "model").write_bytes(b"old")
        yield Path(folder, "model")


@contextmanager
def ordinary_user():
    if os.geteuid() != 0:
        yield
        return
    group, groups = os.getegid(), os.getgroups()
    try:
        os.setgroups([TEAM])
        os.setegid(GROUP)
        os.seteuid(USER)
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)
        os.setgroups(groups)


def rights(path):
    status = path.stat()
    return status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)


def contents(folder):
    return [file.read_bytes() for file in folder.iterdir()]


def test_a_read_only_file_is_refused(path):
    path.chmod(0o444)
    with ordinary_user(), pytest.raises(PermissionError) as caught:
        MODEL.save(path)
    assert caught.value.filename == str(path)
    assert contents(path.parent) == [b"old"]


def test_a_read_only_folder_is_named_as_the_cause(path):
    path.chmod(0o666)
    path.parent.chmod(0o555)
    with ordinary_user(), pytest.raises(PermissionError, match=r"its folder.*model'$"):
        MODEL.save(path)
    assert contents(path.parent) == [b"old"]


def test_a_folder_need_not_be_readable(path, data):
    path.chmod(0o666)
    path.parent.chmod(0o333)
    with ordinary_user():
        MODEL.save(path)
    assert path.read_bytes() == data


@as_root
def test_root_may_write_any_file_and_keeps_its_owner_and_group(path, data):
    os.chown(path, USER, TEAM)
    path.chmod(0o440)
    MODEL.save(path)
    assert (rights(path), path.read_bytes()) == ((USER, TEAM, 0o440), data)


@as_root
@pytest.mark.parametrize(("group", "kept"), [(TEAM, TEAM), (0, GROUP)])
def test_others_keep_a_group_that_they_are_in(path, data, group, kept):
    os.chown(path, 0, group)
    path.chmod(0o666)
    with ordinary_user():
        MODEL.save(path)
    assert (rights(path), path.read_bytes()) == ((USER, kept, 0o666), data)


@as_root
@pytest.mark.parametrize(("old", "new"), [(0o640, 0o600), (0o664, 0o644), (0o604, 0o600)])
def test_a_group_that_cannot_be_kept_passes_no_rights_to_another(path, old, new):
    os.chown(path, USER, 0)
    path.chmod(old)
    with ordinary_user():
        MODEL.save(path)
    assert rights(path) == (USER, GROUP, new)


def acl(reader, group=4):
    """The owner may write, one other user may read, and the rest may do nothing."""
    entries = [(0x01, 6, -1), (0x02, 4, reader), (0x04, group, -1), (0x10, 4, -1), (0x20, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


@pytest.fixture
def default_acl(path):
    """New files in the folder may be read by a user whom the old file does not name."""
    try:
        os.setxattr(path.parent, "system.posix_acl_default", acl(USER + 10))
    except OSError:
        pytest.skip("needs a file system with access control lists")


def test_a_folders_default_acl_reaches_a_new_file_but_not_a_replaced_one(path, default_acl):
    path.chmod(0o640)
    before = rights(path)
    MODEL.save(path)
    MODEL.save(path.with_name("new"))
    assert ACL not in os.listxattr(path)
    assert rights(path) == before
    assert os.getxattr(path.with_name("new"), ACL) == acl(USER + 10)


def test_a_files_own_acl_is_kept(path, default_acl):
    os.setxattr(path, ACL, acl(USER + 20))
    MODEL.save(path)
    assert os.getxattr(path, ACL) == acl(USER + 20)


@as_root
def test_an_acl_passes_no_rights_to_another_group(path, default_acl):
    os.chown(path, USER, 0)
    os.setxattr(path, ACL, acl(USER + 20))
    with ordinary_user():
        MODEL.save(path)
    assert os.getxattr(path, ACL) == acl(USER + 20, group=0)


def test_an_acl_that_cannot_be_kept_leaves_the_old_file(path, default_acl, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))

    os.setxattr(path, ACL, acl(USER + 20))
    monkeypatch.setattr(os, "setxattr", refuse)
    with pytest.raises(OSError, match=r"access control list.*model'$"):
        MODEL.save(path)
    assert contents(path.parent) == [b"old"]


def test_extended_attributes_are_kept(path):
    try:
        os.setxattr(path, "user.origin", b"nightly")
    except OSError:
        pytest.skip("needs a file system with extended attributes")
    MODEL.save(path)
    assert os.getxattr(path, "user.origin") == b"nightly"


def test_a_new_file_has_the_mode_that_open_gives(path):
    MODEL.save(path.with_name("new"))
    assert rights(path.with_name("new")) == rights(path)


def test_a_link_to_no_file_makes_the_file(path, data):
    path.with_name("link").symlink_to("new")
    MODEL.save(path.with_name("link"))
    assert path.with_name("new").read_bytes() == data


@pytest.mark.parametrize("name", ["circle", "", ".", "new/", "new/.", "model/", "model/new"])
def test_a_name_that_open_refuses_is_refused_alike(path, name):
    path.with_name("circle").symlink_to("circle")
    name = f"{path.parent}/{name}"
    with pytest.raises(OSError) as expected:
        open(name, "rb").close()
    with pytest.raises(OSError) as found:
        MODEL.save(name)
    assert found.value.errno in (expected.value.errno, errno.EISDIR)
    assert found.value.filename == name
    assert sorted(os.listdir(path.parent)) == ["circle", "model"]


def test_the_file_is_synced_before_the_rename_and_its_folder_after(path, data, monkeypatch):
    synced = []
    monkeypatch.setattr(
        os, "fsync", lambda file: synced.append((os.fstat(file).st_ino, path.read_bytes()))
    )
    MODEL.save(path)
    assert synced == [(path.stat().st_ino, b"old"), (path.parent.stat().st_ino, data)]


def test_a_folder_that_cannot_be_synced_is_no_error_but_a_failing_disk_is(path, data, monkeypatch):
    def sync(file):
        if stat.S_ISDIR(os.fstat(file).st_mode):
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", sync)
    code = errno.EINVAL
    MODEL.save(path)
    assert contents(path.parent) == [data]
    code = errno.EIO
    with pytest.raises(OSError, match=os.strerror(code)):
        MODEL.save(path)


@pytest.mark.parametrize("mode", ["ab", "r+b"])
@pytest.mark.parametrize(
    "name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/proc/thread-self/fd/1", "link"]
)
def test_standard_output_is_written_where_it_stands(path, data, name, mode):
    path.with_name("link").symlink_to("/dev/stdout")
    name = str(path.parent / name)
    code = f"import rapidtfidf; rapidtfidf.HashingVectorizer().save({name!r}); print('after')"
    with open(path, mode) as log:
        log.seek(0, os.SEEK_END)
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True, timeout=120)
    assert path.read_bytes() == b"old" + data + b"after\n"


def test_the_log_of_another_process_is_added_to(path, data):
    with open(path, "ab") as log:
        child = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=log)
    with child:
        MODEL.save(f"/proc/{child.pid}/fd/1")
    assert contents(path.parent) == [b"old" + data]


def test_a_descriptor_of_a_file_without_a_name_can_be_saved_to():
    with tempfile.TemporaryFile() as file:
        MODEL.save(f"/dev/fd/{file.fileno()}")
        file.seek(0)
        assert isinstance(load(file), HashingVectorizer)


def test_an_archive_that_is_appended_to_a_descriptor_is_whole(path):
    with (
        open(path, "ab") as log,
        atomic.replacing(f"/dev/fd/{log.fileno()}") as file,
        zipfile.ZipFile(file, "w") as archive,
    ):
        archive.writestr("term", "fox")
    with zipfile.ZipFile(io.BytesIO(path.read_bytes().removeprefix(b"old"))) as archive:
        assert archive.read("term") == b"fox"
