"""Whole checks of a fast backend, at the default settings unless stated. No peer does this job."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import noe_ref as noe
from noe_ref.conformance import check_backend
from validation.benchmark import Job


def paper(params, order):
    return noe.PaperModel(len(params)).distribution(params, order)


def sampled(circuit, shots, seed):
    return circuit.sample(shots, rng=seed)


def swapped(circuit):
    return circuit.distribution()[::-1]


def command(*words):
    subprocess.run([sys.executable, "-m", "noe_ref", *words], check=True, capture_output=True)


def vectors():
    with tempfile.TemporaryDirectory() as folder:
        command("vectors", "--out", str(Path(folder, "vectors.json")))


def jobs():
    exact = noe.Circuit.distribution
    for name, backend, takes, options, seconds in [
        ("observables", noe.distribution, "observables", {}, 3),
        ("paper", paper, "paper", {}, 3),
        ("circuits", exact, "circuits", {}, 3),
        ("circuits, 1,000 shots", sampled, "circuits", {"shots": 1000}, 3),
        ("circuits, with gradients", exact, "circuits", {"gradients": True}, 3),
        ("circuits, broken", swapped, "circuits", {}, 3),
        ("circuits, fixed cases only", exact, "circuits", {"examples": 0}, 3),
        ("circuits, 500 examples", exact, "circuits", {"examples": 500}, 30),
    ]:
        run = partial(check_backend, backend, takes, 0, **options)
        yield Job(f"check_backend: {name}", run, seconds=seconds, warm_up=False)
    check = partial(command, "check", "noe_ref:Circuit.distribution", "--takes=circuits")
    yield Job("noe-ref check, start-up included", check, seconds=3, warm_up=False)
    yield Job("noe-ref vectors, start-up included", vectors, seconds=3, warm_up=False)
