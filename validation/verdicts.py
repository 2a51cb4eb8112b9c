"""Prints measured errors beside their bounds."""


def conclude(rows):
    """Print (case, error, bound) rows as a Markdown table, and exit with 1 if any is past it."""
    print("| Case | Largest error | Bound |\n|---|--:|--:|")
    missed = 0
    for case, error, bound in rows:
        held = error <= bound
        missed += not held
        print(
            f"| {case} | {float(error):.1e} | {bound:.0e}{'' if held else ' MISSED'} |", flush=True
        )
    raise SystemExit(1 if missed else 0)
