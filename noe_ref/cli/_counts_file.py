"""A file of counts, and the orders in which its keys may list a program's bits."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from noe_ref import storage
from noe_ref.core.limits import Limit

RUN = storage.Format("run", 1)
SHOTS = Limit(10**9, "shots")

#: How keys may be written, the default first.
ORDERS = {
    "qiskit": "the first bit on the right, as Qiskit writes it",
    "declared": "the first bit on the left, as noe-ref prints it",
    "numbers": "the registers from left to right, each with its bit 0 on the right",
}


class Counts(NamedTuple):
    """Shots by their keys, which are strings of 0 and 1."""

    shots: dict[str, int]
    #: For each of ORDERS that reads the keys in a way of its own, their bits from left to right.
    readings: dict[str, tuple[str, ...]]
    #: Whether the file or the user says that the first reading is the one meant.
    is_certain: bool


def read_counts(
    path: str, all_bits: Sequence[str], chosen: Sequence[str], order: str | None
) -> Counts:
    """The keys hold all of the program's bits, or just the chosen ones."""
    storage.FILE_SIZE.check(Path(path).stat().st_size, f"reading {path}", "check the file's name")
    try:
        content = json.loads(Path(path).read_bytes(), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise ValueError(f'{path} is not JSON such as {{"01": 480, "10": 520}}: {error}') from None
    if isinstance(content, dict) and content.get("format") == f"noe-ref/{RUN.name}":
        with RUN.open(path) as content:
            names = tuple(content["bits"])
            if "counts" not in content or not set(chosen) <= set(names):
                raise ValueError("it must come from run --shots --json, with the bits to test")
            return Counts(_shots(content["counts"], len(names)), {"declared": names}, True)
    try:
        return _plain_counts(content, all_bits, chosen, order)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _plain_counts(
    content: Any, all_bits: Sequence[str], chosen: Sequence[str], order: str | None
) -> Counts:
    if isinstance(content, dict) and "counts" in content:
        content = content["counts"]
    if not isinstance(content, dict) or not content:
        raise ValueError(f'expected counts such as {{"01": 480, "10": 520}}, got {content!r:.40}')
    sample = next(iter(content)).strip().lower()
    is_number = sample.startswith("0x")
    spacing = [len(word) for word in sample.removeprefix("0b").split()]
    bits = chosen if sum(spacing) == len(chosen) and not is_number else all_bits
    groups = [list(group) for _, group in groupby(bits, lambda name: name.partition("[")[0])]
    every = {
        "qiskit": tuple(reversed(bits)),
        "declared": tuple(bits),
        "numbers": tuple(name for group in groups for name in reversed(group)),
    }
    sizes = [len(group) for group in groups]
    first = order or ("declared" if spacing == sizes != sizes[::-1] else "qiskit")
    readings: dict[str, tuple[str, ...]] = {}
    for name in (first, *ORDERS):
        if every[name] not in readings.values():
            readings[name] = every[name]
    return Counts(_shots(content, len(bits)), readings, bool(order) or is_number)


def _shots(content: dict[str, Any], width: int) -> dict[str, int]:
    shots: Counter[str] = Counter()
    for key, count in content.items():
        if type(count) not in (int, float) or not count >= 0 or count % 1 != 0:
            raise ValueError(
                f"the count of {key!r:.40} must be a whole number of shots, got {count!r:.40}"
            )
        digits = "".join(key.lower().split()).removeprefix("0b")
        if re.fullmatch("0x[0-9a-f]+", digits):
            digits = f"{int(digits, 16):0{width}b}"
        if len(digits) != width or digits.strip("01"):
            raise ValueError(
                f"the key {key!r:.60} must spell the program's {width} bit(s), as 0s and 1s or in "
                "hexadecimal after 0x; if the keys hold only some bits, name them with --bits"
            )
        shots[digits] += int(count)
    if not shots.total():
        raise ValueError("there are no shots in it")
    SHOTS.check(shots.total(), "testing these counts", "use fewer")
    return dict(+shots)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {key!r:.60} is there twice")
    return found
