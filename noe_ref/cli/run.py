"""`noe-ref run`: a program's exact distribution, samples or picture, or a test of counts."""

import argparse
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from noe_ref import storage
from noe_ref.circuits.circuit import Circuit
from noe_ref.cli import _pictures
from noe_ref.cli._counts_file import ORDERS, RUN, read_counts
from noe_ref.cli._programs import add_shared_options, read_programs, spelled, words
from noe_ref.core import checks

VERDICT = storage.Format("counts-test", 1)

#: Each option that belongs to another.
_NEEDS = {
    "seed": "shots",
    "bit_order": "counts",
    "level": "counts",
    "tolerance": "counts",
    "overwrite": "draw",
}
_STATUS = {"fit": 0, "misfit": 1, "order unknown": 2}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exit status: 0, or 1 if counts do not fit, or 2 for bad input and for counts whose "
        "verdict needs --bit-order."
    )
    parser.add_argument("file", help="an OpenQASM 2 or 3 program")
    parser.add_argument("--bits", type=words, help="only these bits or registers, as c,flag")
    add_shared_options(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--top", metavar="N", type=int, help="list only the N likeliest outcomes")
    add("--shots", metavar="N", type=int, help="sample, in place of the exact distribution")
    add("--counts", metavar="FILE", help='test a JSON file such as {"01": 480, "10": 520}')
    add("--draw", metavar="FILE", type=Path, help="draw the circuit, as .png, .pdf or .svg")
    add = parser.add_argument
    add("--seed", metavar="N", type=int, help="repeat a sample")
    orders = "; ".join(f"{name}: {meaning}" for name, meaning in ORDERS.items())
    add("--bit-order", choices=ORDERS, help=f"how the counts' keys are written ({orders})")
    add("--level", type=float, help="the chance of rejecting right counts (default: 1e-6)")
    add("--tolerance", type=float, help="the total variation distance to allow a noisy device")
    add("--overwrite", action="store_true", default=None, help="replace the picture if it exists")


def run(args: argparse.Namespace) -> int:
    for option, owner in _NEEDS.items():
        if getattr(args, option) is not None and getattr(args, owner) is None:
            raise ValueError(f"--{option.replace('_', '-')} has no meaning without --{owner}")
    (circuit,) = read_programs([args.file], args.input)
    if args.draw is not None:
        return _draw(circuit, args)
    if not (bits := circuit.named_bits(args.bits)):
        raise ValueError(f"{args.file} has no bits to show; declare some, and measure into them")
    if args.counts is not None:
        return _test(circuit, bits, args)
    table: dict[str, Any]
    if args.shots is not None:
        seed = None if args.seed is None else checks.count(args.seed, "--seed", least=0)
        rows = circuit.sample(checks.count(args.shots, "--shots"), rng=seed, bits=bits)
        keys = np.ascontiguousarray(rows + ord("0"), np.uint8).view(f"S{len(bits)}").ravel()
        kind, table = "counts", {x.decode(): k for x, k in sorted(Counter(keys.tolist()).items())}
    else:
        kind, table = "probabilities", circuit.outcomes(bits)
    n_outcomes = len(table)
    if args.top is not None:
        table = dict(Counter(table).most_common(checks.count(args.top, "--top")))
    if args.json:
        print(RUN.encode({"bits": bits, "n_outcomes": n_outcomes, kind: table}).decode(), end="")
        return 0
    print(f"Bits, from left to right: {spelled(bits)}")
    print("\n".join(f"{key}  {number:.12g}" for key, number in table.items()))
    if len(table) < n_outcomes:
        rest = max(1 - sum(table.values()), 0)
        print(f"The other {n_outcomes - len(table):,} have probability {rest:.6g} in all.")
    return 0


def _draw(circuit: Circuit, args: argparse.Namespace) -> int:
    from noe_ref.plots.circuit import circuit_diagram

    if args.json or args.bits is not None:
        raise ValueError(
            "--draw writes a picture of the whole circuit; leave out --json and --bits"
        )
    _pictures.check_ending(args.draw, "--draw")
    storage.refuse_existing([args.draw], args.overwrite)
    picture = _pictures.content(circuit_diagram(circuit), args.draw)
    storage.write_files({args.draw: picture}, args.overwrite)
    print(f"Wrote {args.draw}")
    return 0


def _test(circuit: Circuit, bits: Sequence[str], args: argparse.Namespace) -> int:
    from noe_ref.cli._counts_test import Evidence, detectable_shift, evidence_against
    from noe_ref.conformance.statistics import FALSE_ALARMS

    level = FALSE_ALARMS if args.level is None else args.level
    tolerance = float(checks.probabilities(args.tolerance or 0, "--tolerance"))
    if not 0 < level < 1:
        raise ValueError(f"--level must lie between 0 and 1, such as 0.001; got {level}")
    counts = read_counts(args.counts, circuit.bits, bits, args.bit_order)
    exact = circuit.outcomes(bits)

    def tested(names: Sequence[str]) -> Evidence:
        places, kept = {name: k for k, name in enumerate(names)}, Counter[str]()
        if missing := [name for name in bits if name not in places]:
            raise ValueError(f"--bits names {missing[0]}, which the keys of counts do not hold")
        for key, count in counts.shots.items():
            kept["".join([key[places[name]] for name in bits])] += count
        return evidence_against(kept, exact, bits, tolerance)

    (order, names), *others = counts.readings.items()
    evidence, verdict, other = tested(names), "fit", None
    if evidence.pvalue < level:
        other = next((name for name, each in others if tested(each).pvalue >= level), None)
        verdict = "misfit" if counts.is_certain or other is None else "order unknown"
    shots = sum(counts.shots.values())
    result = {
        "verdict": verdict,
        "shots": shots,
        "bits": bits,
        "bit_order": order,
        "key_bits": names,
        "fitting_order": order if verdict == "fit" else other,
        "level": level,
        "tolerance": tolerance,
        "detectable_shift": min(tolerance + detectable_shift(shots, len(bits), level), 1.0),
        "evidence": evidence._asdict(),
    }
    print(VERDICT.encode(result).decode().rstrip() if args.json else "\n".join(_told(result)))
    return _STATUS[verdict]


def _told(result: Mapping[str, Any]) -> list[str]:
    """A test's result in words."""
    evidence, other, names = result["evidence"], result["fitting_order"], result["key_bits"]
    shots = f"{result['shots']:,} shots"
    within = f" to within {result['tolerance']:g}" * (result["tolerance"] > 0)
    test = f"(p = {evidence['pvalue']:.2g}, at the level {result['level']:g})"
    listed = " ".join(names if len(names) <= 8 else [*names[:3], "...", *names[-3:]])
    keys = f"Keys were read with {ORDERS[result['bit_order']]}: {listed}"
    if result["verdict"] == "fit":
        shift = result["detectable_shift"]
        power = f"A change of {shift:.2g} in a bit's probability would be caught 99 times in 100."
        weak = "So few shots can show little but an impossible outcome."
        return [
            f"The {shots} fit the program{within} {test}.",
            keys,
            power if shift < 0.5 else weak,
        ]
    worst = (
        f"{evidence['observed']:,} of {evidence['shots']:,} shots have {evidence['event']}; "
        f"expected {evidence['expected']:,.1f}."
    )
    lines = [f"The {shots} do not fit the program{within} {test}.", keys, worst]
    if other is not None:
        lines.append(f"The bits seem reversed: the counts fit with {ORDERS[other]}.")
    if result["verdict"] == "order unknown":
        lines[0] = f"Whether the {shots} fit depends on the order of the bits in their keys."
        lines.append(
            f"If the file is meant that way, add --bit-order {other}. If not, its source reverses "
            f"bits, and --bit-order {result['bit_order']} reports that as a failure."
        )
    return lines
