"""save and load take binary file objects, and say briefly what is wrong with anything else."""

import codecs
import gzip
import io
import os
import tempfile
import traceback
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from rapidtfidf import CountVectorizer, HashingVectorizer, TextVectorizer, load

# Its file is larger than a pipe's buffer, and than what is read or written at a time.
MODEL = TextVectorizer().fit([" ".join(f"term{n}" for n in range(50_000))])


@pytest.fixture
def path(tmp_path):
    MODEL.save(tmp_path / "model")
    return tmp_path / "model"


class Trickle(io.RawIOBase):
    """It cannot seek, and moves only so many bytes at a time. None means that it would block."""

    def __init__(self, most, data=b""):
        self.most, self.inner = most, io.BytesIO(data)

    def read(self, size):
        return self.most and self.inner.read(min(size, self.most))

    def write(self, data):
        return self.most and self.inner.write(data[: self.most])


def test_a_file_object_is_used_from_its_position_and_left_open(path):
    file = io.BytesIO()
    file.write(b"before")
    MODEL.save(path=file)
    assert file.getvalue() == b"before" + path.read_bytes()
    file.seek(len(b"before"))
    assert load(path=file).vocabulary_ == MODEL.vocabulary_
    assert not file.closed


@pytest.mark.parametrize("most", [13, 70_000])
def test_reads_and_writes_may_be_short(most, path):
    MODEL.save(file := Trickle(most))
    assert file.inner.getvalue() == path.read_bytes()
    assert load(Trickle(most, path.read_bytes())).vocabulary_ == MODEL.vocabulary_


def test_one_method_is_enough(path):
    pieces, data = [], io.BytesIO(path.read_bytes())
    MODEL.save(type("Sink", (), {"write": pieces.append})())
    assert b"".join(pieces) == path.read_bytes()
    source = type("Source", (), {"read": lambda _, size: memoryview(data.read(size))})()
    assert load(source).vocabulary_ == MODEL.vocabulary_


def test_a_model_passes_through_a_pipe():
    def send(descriptor):
        with open(descriptor, "wb", buffering=0) as file:
            MODEL.save(file)

    outlet, inlet = os.pipe()
    with ThreadPoolExecutor() as pool, open(outlet, "rb", buffering=0) as file:
        pool.submit(send, inlet)
        assert load(file).vocabulary_ == MODEL.vocabulary_


def test_a_model_may_be_compressed_or_in_an_archive(tmp_path):
    with gzip.open(tmp_path / "gz", "wb", 1) as file:
        MODEL.save(file)
    with zipfile.ZipFile(tmp_path / "zip", "w") as archive, archive.open("model", "w") as file:
        MODEL.save(file, statistics=False)
    with gzip.open(tmp_path / "gz") as first, zipfile.ZipFile(tmp_path / "zip") as archive:
        assert load(first).vocabulary_ == load(archive.open("model")).vocabulary_
    assert not list(tmp_path.glob(".*"))


def test_a_file_that_takes_nothing_is_an_error():
    with pytest.raises(OSError, match="takes no more bytes"):
        MODEL.save(Trickle(0))


@pytest.mark.parametrize("use", [MODEL.save, load])
def test_a_file_that_would_block_is_an_error(use):
    with pytest.raises(BlockingIOError, match="not ready"):
        use(Trickle(None))


@pytest.mark.parametrize("use", [MODEL.save, load])
@pytest.mark.parametrize(
    "opened",
    [
        lambda path: open(path, "r+"),  # noqa: SIM115
        lambda path: io.StringIO(),
        lambda path: tempfile.NamedTemporaryFile("w+"),  # noqa: SIM115
        lambda path: codecs.StreamReaderWriter(
            io.BytesIO(b"\xff"), codecs.getreader("utf-8"), codecs.getwriter("utf-8")
        ),
    ],
)
def test_text_mode_is_called_that(use, opened, path):
    with opened(path) as file, pytest.raises(TypeError, match=r"text mode.*'rb' or 'wb'"):
        use(file)


@pytest.mark.parametrize(
    ("use", "mode", "way"), [(MODEL.save, "rb", "writing"), (load, "ab", "reading")]
)
def test_a_file_that_is_open_the_other_way_or_closed_is_not_called_a_bad_model(
    use, mode, way, path
):
    with open(path, mode) as file, pytest.raises(OSError, match=f"model is not open for {way}$"):
        use(file)
    with open(path, "r+b") as file:
        pass
    with pytest.raises(ValueError, match=r"^[\w ]+ closed file"):
        use(file)


def test_a_fault_names_the_file_if_it_has_a_name(path):
    with pytest.raises(ValueError, match=r"^the file is truncated: it ends after 99 bytes"):
        load(io.BytesIO(path.read_bytes()[:99]))
    with open(path, "a+b") as file, pytest.raises(ValueError, match="model is truncated"):
        load(file)


def test_another_kind_of_stream_is_refused_by_its_first_bytes():
    with pytest.raises(ValueError, match="not a rapidtfidf model"):
        load(file := io.BytesIO(b"label,text\n" * 100_000))
    assert file.tell() < 100


@pytest.mark.parametrize("use", [MODEL.save, load])
@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_a_model_in_memory_is_referred_to_bytes_io(use, kind, path):
    with pytest.raises(ValueError, match=rf"^.{{,60}}not {kind.__name__}.{{,40}}io\.BytesIO$"):
        use(kind(path.read_bytes()))


def test_a_path_to_load_may_be_bytes(path):
    assert load(bytes(path)).vocabulary_ == MODEL.vocabulary_


@pytest.mark.parametrize("use", [MODEL.save, load])
@pytest.mark.parametrize("given", [None, 1, ["model"]])
def test_anything_else_is_refused(use, given):
    with pytest.raises(TypeError, match="expected a path or a binary file object"):
        use(given)


LONG = 100_000


@pytest.mark.parametrize(
    "fail",
    [
        lambda: load("x" * LONG),
        lambda: load("x/" * LONG),
        lambda: load("\0" * LONG),
        lambda: load(b"x" * LONG),
        lambda: load(b"x" * 4000),
        lambda: MODEL.save("x" * LONG),
        lambda: MODEL.save("\0" * LONG),
        lambda: MODEL.save(type("x" * LONG, (), {})()),
        lambda: CountVectorizer(vocabulary=[b"x" * LONG]).save(io.BytesIO()),
        lambda: CountVectorizer(vocabulary=[((("x" * 99,) * 9,) * 9,) * 9]).save(io.BytesIO()),
        lambda: HashingVectorizer(stop_words=[b"x" * LONG]).save(io.BytesIO()),
    ],
)
def test_no_message_repeats_a_long_input(fail):
    with pytest.raises((OSError, ValueError)) as caught:
        fail()
    assert len("".join(traceback.format_exception(caught.value.with_traceback(None)))) < 1000
