"""What to try when the options do not say where the order is."""

import itertools
import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Any

from noe_ref.survey.reading.designs import Meanings, by_name, every_column
from noe_ref.survey.reading.order_cells import items_of
from noe_ref.survey.reading.sheets import Sheet
from noe_ref.survey.reading.spelling import bare, first_few, is_filled, key, label

_LONG = {
    "--respondent": r"subj|particip|respondent|person|worker|^p?id$|_id$",
    "--question": r"question|item|condition|stimul|variable",
    "--answer": r"answer|response|value|rating|choice",
    "--position": r"order|position|trial(_?(index|num\w*))?$",
}
_FORM = r"form|version|ballot|split|condition|factor|group|arm$|order|treat"
_POSITION = r"_DO_|pos(ition)?(\b|_)|^order_|._order$"


def advice(sheet: Sheet, path: str) -> str:
    """The columns, and up to two commands that suit them."""
    names = {k: sheet.names[k] for k, *_ in sheet.places.values()}
    shown = f"The columns are {first_few(list(names.values()), most=16)}"
    likely = re.compile("|".join([_FORM, _POSITION, "_DO$", *_LONG.values()]), re.I)
    frame = sheet.read(sorted(names, key=lambda k: not likely.search(names[k]))[:30])
    guesses: Iterable[list[str]] = ()
    if len(frame):
        repeating = {names[k] for k in frame if frame[k].nunique() < 0.8 * frame[k].count()}
        sample = frame.iloc[:: len(frame) // 200 + 1].astype(object).rename(columns=names)
        sample = sample.map(lambda x: label(x) if isinstance(x, str) and is_filled(x) else None)
        guesses = _guesses(sheet, sample.dropna(axis=1, how="all"), repeating)
    commands = [shlex.join(["noe-ref", "fit", path, *w]) for w in itertools.islice(guesses, 2)]
    if not commands:
        return f"{shown}; give --order, --positions or --form, or --respondent for a row an answer"
    if "FIRST" in commands[0]:
        shown += ". If they hold the first answer given and then the second, add --layout asked"
    return f"{shown}. Replace any word in capitals, and try: " + "  or: ".join(commands)


def _guesses(sheet: Sheet, sample: Any, repeating: set[str]) -> Iterator[list[str]]:
    """Options that suit a sample of the rows. In the `repeating` columns, many cells recur."""
    names = by_name(sheet, every_column(sheet))
    for name, cell in sample.ffill().iloc[-1].items():
        if len({bare(item) for item in items_of(cell, names)} & names.keys()) > 1:
            yield ["--order", name]
        elif re.fullmatch(r"\[\d+(, ?\d+)+\]|(\w+\|)+\w+", cell):
            is_jspsych = _like("^responses?$", sample)
            yield ["--order", name] if is_jspsych else ["--order", name, "--questions", "COLUMNS"]
    if ids := [name for name in _like(_LONG["--respondent"], sample) if name in repeating]:
        found = {flag: [*_like(pattern, sample), "COLUMN"][0] for flag, pattern in _LONG.items()}
        yield [word for pair in (found | {"--respondent": ids[0]}).items() for word in pair]
    elif positions := _positions(sheet, sample, names):
        yield ["--positions", *positions]
    else:
        yield from _forms(sheet, sample)


def _like(pattern: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if re.search(pattern, name, re.I)]


def _positions(sheet: Sheet, sample: Any, names: Meanings) -> list[str]:
    """The largest block of columns such as BLOCK_DO_ITEM, and any others with the same items."""
    blocks: dict[str, dict[str, str]] = {}
    for name in _like(_POSITION, sample):
        block, _, item = name.rpartition("_DO_")
        if key(block) not in sheet.places:  # or else it is the order of one question's choices
            blocks.setdefault(block, {})[item] = name
    if len(items := max(blocks.values(), key=len, default={})) < 2:
        return []
    sets = [block for block in blocks.values() if block.keys() == items.keys()]
    answers = {item: names.get(bare(item), ["COLUMN"])[0] for item in items}
    return [f"{answers[item]}={','.join(block[item] for block in sets)}" for item in items]


def _forms(sheet: Sheet, sample: Any) -> Iterator[list[str]]:
    """A column of forms; or else two columns that split the rows, or a heading that recurs."""
    filled = sample.notna()
    partial = [name for name in sample if 0.2 < filled[name].mean() < 0.8]
    for name in _like(_FORM, sample):
        forms = filled[partial].groupby(sample[name]).any()
        if 1 < len(forms) < 7 and filled[name].mean() > 0.9:
            own = {form: ",".join([*row.index[row > 0], "NEXT"]) for form, row in forms.iterrows()}
            orders = own if len({*own.values()}) > 1 else dict.fromkeys(own, "FIRST,SECOND")
            yield ["--order", name, "--form", *map("=".join, orders.items())]
            return
    for a, b in itertools.combinations(partial, 2):
        if (filled[a] ^ filled[b]).mean() > 0.9:
            yield ["--form", f"{a},NEXT", f"{b},NEXT"]
    for first, *again in sheet.places.values():
        if again:
            yield ["--form", ",".join(sheet.names[first : again[0] + 1])]
