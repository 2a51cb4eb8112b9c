import json
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from noe_ref import storage

NOTE = storage.Format("note", 2)


def read(path):
    with NOTE.open(path) as content:
        return np.array(content["numbers"], float)


def test_floats_come_back_to_the_last_bit(tmp_path):
    numbers = np.random.default_rng(0).normal(size=5)
    NOTE.save(tmp_path / "new" / "note.json", {"numbers": numbers, "n": np.int64(5)})
    assert (read(tmp_path / "new" / "note.json") == numbers).all()


def test_nothing_is_overwritten_unasked(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    old.write_bytes(b"kept")
    with pytest.raises(FileExistsError, match="--overwrite"):
        storage.write_files({new: b"1", old: b"2"})
    assert (old.read_bytes(), new.exists()) == (b"kept", False)
    storage.write_files({old: b"2"}, overwrite=True)
    assert old.read_bytes() == b"2"
    with pytest.raises(IsADirectoryError, match="folder"):
        storage.write_files({tmp_path: b""}, overwrite=True)


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_interruption_or_a_full_disk_leaves_nothing_half_written(failure, tmp_path, monkeypatch):
    old, calls = tmp_path / "old", []
    old.write_bytes(b"kept")

    def fail_on_the_second_file(_):
        calls.append(None)
        if len(calls) == 2:
            raise failure

    monkeypatch.setattr(os, "fsync", fail_on_the_second_file)
    with pytest.raises(type(failure)):
        storage.write_files({old: b"1", tmp_path / "new": b"2"}, overwrite=True)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("old", b"kept")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "is not JSON"),
        ("[" * 100_000, "is not JSON"),
        ("[]", '"format": "noe-ref/note"'),
        ('{"format": "noe-ref/note", "version": 3}', "version 3.*upgrade"),
        ('{"format": "noe-ref/note", "version": 1}', "lacks 'numbers'"),
        ('{"format": "noe-ref/note", "version": 2, "numbers": "x"}', "is damaged"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named(text, message, tmp_path):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(ValueError, match=rf"bad\.json .*{message}"):
        read(tmp_path / "bad.json")


@given(st.recursive(st.none() | st.floats() | st.integers() | st.text(), st.lists), st.booleans())
def test_any_content_gives_a_result_or_a_clear_error(tmp_path_factory, content, as_version):
    path = tmp_path_factory.getbasetemp() / "fuzzed.json"
    version = content if as_version else 1
    path.write_text(json.dumps({"format": "noe-ref/note", "version": version, "numbers": content}))
    try:
        outcome = read(path).dtype.name
    except ValueError as error:
        outcome = str(error)
    assert outcome == "float64" or "fuzzed.json" in outcome
