import pytest

from noe_ref.circuits.engine import branches, deferring, kets, runs, unitaries


@pytest.fixture(params=["as small", "as large"])
def each_way(request, monkeypatch):
    """Also takes a small circuit through the blocks, merges and pieces that large ones get."""
    if request.param == "as large":
        monkeypatch.setattr(deferring, "MOST_QUBITS", 0)
        monkeypatch.setattr(kets, "_INDEXED", 0)
        monkeypatch.setattr(unitaries, "_SMALL", 0)
        monkeypatch.setattr(branches, "_WORTH_MERGING", 0)
        monkeypatch.setattr(runs, "_PIECE", 8)
        monkeypatch.setattr(runs, "_KETS_A_SHOT", 0)
