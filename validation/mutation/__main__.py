"""Mutation testing of one area of the package: `python -m validation.mutation AREA`.

mutmut runs a random sample of the area's mutants, in a copy of the project under `build/`. The
area's TOML file labels the survivors that cannot change a result. Any other survivor is listed.
The exit status is 1 if under 95% of the mutants that change behaviour died.
"""

import argparse
import ast
import configparser
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

from mutmut.stats import status_by_exit_code

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
DEAD = ("killed", "timeout", "segfault")
EQUIVALENT = ("same results", "speed or memory")
MEMORY = 6 * 2**30  # some mutants lift a size limit


def copy_project(folder, area):
    """A fresh copy of the project, whose `setup.cfg` points mutmut at the area."""
    shutil.rmtree(folder, ignore_errors=True)
    for part in ("noe_ref", "tests"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    settings = configparser.ConfigParser(interpolation=None)
    settings.read(ROOT / "setup.cfg", "utf-8")
    settings["mutmut"]["only_mutate"] = "\n".join(["", *area["modules"]])
    settings["mutmut"]["pytest_add_cli_args_test_selection"] = "\n".join(["", *area["tests"]])
    with (folder / "setup.cfg").open("w", encoding="utf-8") as file:
        settings.write(file)


def mutmut(folder, names):
    """Run the named mutants. What mutmut prints goes to `log.txt` in the folder."""
    with (folder / "log.txt").open("a", encoding="utf-8") as log:
        subprocess.run(
            [Path(sys.executable).with_name("mutmut"), "run", "--max-children", "1", *names],
            cwd=folder,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": ""},
            stdout=log,
            stderr=log,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY)),
        )


def statuses(folder):
    """The module's file and the status of each mutant, by name."""
    return {
        name: (meta.with_suffix(""), status_by_exit_code[code])
        for meta in sorted(folder.rglob("*.py.meta"))
        for name, code in json.loads(meta.read_text("utf-8"))["exit_code_by_key"].items()
    }


def change(name, file):
    """The function that a mutant changes, and the first changed line before and after."""
    source = file.read_text("utf-8")
    mutant, lines = name.rpartition(".")[2], source.splitlines()
    stem = mutant.rpartition("__mutmut_")[0]
    text = {
        node.name: [x.replace(node.name, "") for x in lines[node.lineno - 1 : node.end_lineno]]
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FunctionDef) and node.name in (mutant, f"{stem}__mutmut_orig")
    }
    pairs = zip(text[f"{stem}__mutmut_orig"], text[mutant], strict=False)
    old, new = next(((a, b) for a, b in pairs if a != b), ("", ""))
    return stem[2:].replace("ǁ", "."), old.strip(), new.strip()


def label(area, function, old, new):
    for group in area.get("survivors", ()):
        if any(new.count(part) > old.count(part) for part in group["in"].get(function, ())):
            return group["label"]
    return "unlabelled"


def report(area, results):
    """Print the unlabelled survivors and the score. Returns whether the score is enough."""
    counts = Counter()
    for name, (file, status) in results.items():
        if status in ("survived", "no tests"):
            function, old, new = change(name, file)
            status = label(area, function, old, new)
            if status == "unlabelled":
                print(f"{name}\n  - {old}\n  + {new}")
        counts[status] += 1
    for kind, count in counts.most_common():
        print(f"{count:5} {kind}")
    dead = sum(counts[kind] for kind in DEAD)
    changing = counts.total() - sum(counts[kind] for kind in EQUIVALENT)
    print(f"Dead: {dead} of {counts.total()} mutants, of which {changing} may change behaviour.")
    return dead >= 0.95 * changing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("area", choices=sorted(file.stem for file in HERE.glob("*.toml")))
    parser.add_argument("--sample", type=int, default=200, help="how many mutants to run")
    parser.add_argument("--draw", type=int, default=0, help="the seed that chooses them")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="run these mutants instead")
    parser.add_argument("--score", action="store_true", help="run nothing; score the last run")
    args = parser.parse_args()
    area = tomllib.loads((HERE / f"{args.area}.toml").read_text("utf-8"))
    folder = ROOT / "build" / "mutation" / args.area
    if not args.score:
        copy_project(folder, area)
        mutmut(folder, ["none"])  # makes the mutants, and finds the tests that reach each
        names = sorted(statuses(folder))
        print(f"The area has {len(names)} mutants.", flush=True)
        drawn = random.Random(args.draw).sample(names, min(args.sample, len(names)))
        mutmut(folder, args.only or drawn)
    results = {name: row for name, row in statuses(folder).items() if row[1] != "not checked"}
    if not results:
        sys.exit(f"No mutant was run. The cause is at the end of {folder / 'log.txt'}.")
    sys.exit(not report(area, results))


if __name__ == "__main__":
    main()
