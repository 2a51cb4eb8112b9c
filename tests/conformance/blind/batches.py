"""The blind faults by batch. A batch is a fair test only until the kit is changed to suit it."""

import importlib
import pkgutil

from tests.conformance import blind

_NAMES = sorted(module.name for module in pkgutil.iter_modules(blind.__path__))


def _modules(batch):
    names = (name for name in _NAMES if name.endswith(f"_{batch.lower()}"))
    return [importlib.import_module(f"{blind.__name__}.{name}") for name in names]


BATCHES = "ABCDEFGHIJKLMNOP"
FAMILIES = {x: m.FAMILY for x in BATCHES for m in _modules(x) if "FAMILY" in vars(m)}
REPORTS = {x: [r for m in _modules(x) for r in getattr(m, "REPORTS", ())] for x in BATCHES}
