"""`python -m noe_ref` is the `noe-ref` command."""

from noe_ref.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
