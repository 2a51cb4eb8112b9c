"""`noe-ref vectors`: the fixed cases as JSON."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="vectors.json", help="the file (default: %(default)s)")
    parser.add_argument("--overwrite", action="store_true", help="replace the file if it exists")


def run(args: argparse.Namespace) -> int:
    from noe_ref.conformance import write_vectors

    count = write_vectors(args.out, args.overwrite)
    print(f"Wrote {count} cases to {args.out}. To judge your answers: noe-ref check ANSWERS.json")
    return 0
