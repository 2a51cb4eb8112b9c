"""Stored files: versioned JSON, written whole or not at all, and never over an existing file."""

import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from noe_ref.core.limits import Limit

StrPath: TypeAlias = str | os.PathLike[str]

FILE_SIZE = Limit(2**27, "bytes")


def refuse_existing(paths: Iterable[StrPath], overwrite: bool = False) -> None:
    """Raise if a path is taken. Call it before long work, so that none is wasted."""
    for path in map(Path, paths):
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder; give a file name")
        if path.exists() and not overwrite:
            raise FileExistsError(
                f"{path} already exists; choose another place, or replace it with --overwrite "
                "(overwrite=True in Python)"
            )


def write_files(files: Mapping[Any, bytes], overwrite: bool = False) -> None:
    """Write each path's bytes. No file takes its name until all of them are on the disk."""
    refuse_existing(files, overwrite)
    drafts = {path: Path(path).with_name(f".{uuid.uuid4().hex}.part") for path in files}
    try:
        for path, draft in drafts.items():
            draft.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                file.write(files[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()


class Format(NamedTuple):
    """A kind of JSON file. Each starts with {"format": "noe-ref/NAME", "version": N}."""

    name: str
    version: int

    def encode(self, content: Mapping[str, Any]) -> bytes:
        """The file's bytes. Arrays become lists, floats keep every digit, and NaN is refused."""
        document = {"format": f"noe-ref/{self.name}", "version": self.version, **content}
        data = (json.dumps(document, allow_nan=False, default=_plain) + "\n").encode()
        FILE_SIZE.check(len(data), f"this {self.name} file", "store a smaller result")
        return data

    def save(self, path: StrPath, content: Mapping[str, Any], overwrite: bool = False) -> None:
        """Write `content` to `path`."""
        write_files({path: self.encode(content)}, overwrite)

    @contextmanager
    def open(self, path: StrPath) -> Iterator[dict[str, Any]]:
        """Gives the file's content. Build the result inside the block: a missing or malformed
        field there becomes a ValueError that names the file."""
        FILE_SIZE.check(Path(path).stat().st_size, f"reading {path}", "check that it is the file")
        try:
            document = json.loads(Path(path).read_bytes())
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{path} is not JSON: {error}") from None
        found = document.get("format") if isinstance(document, dict) else None
        if found != f"noe-ref/{self.name}":
            raise ValueError(f'{path} must have "format": "noe-ref/{self.name}", got {found!r}')
        if document.get("version") not in range(1, self.version + 1):
            raise ValueError(
                f"{path} has format version {document.get('version')!r}, and this release reads "
                f"up to version {self.version}; upgrade noe_ref"
            )
        try:
            yield document
        except KeyError as error:
            raise ValueError(f"{path} is damaged: it lacks {error}") from None
        except (TypeError, ValueError, IndexError, AttributeError, OverflowError) as error:
            raise ValueError(f"{path} is damaged: {error}") from None


def _plain(item: object) -> Any:
    if isinstance(item, np.ndarray | np.generic):
        return item.tolist()
    raise TypeError(f"cannot store a {type(item).__name__} as JSON")
