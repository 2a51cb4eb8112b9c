"""Answer each line of standard input, a program in JSON, with what a fault's function gives."""

import importlib
import json
import os
import sys
import warnings


def main(module, name):
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a tool may print
    warnings.simplefilter("ignore")
    (fault,) = [x for x in importlib.import_module(module).FAULTS if x.name == name]
    for line in sys.stdin:
        try:
            answer = "answer", fault.function(json.loads(line))
        except NotImplementedError as error:
            answer = "refused", str(error)
        except BaseException as error:  # Rust's panics are not exceptions
            answer = "raised", f"{type(error).__name__}: {error}"
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
