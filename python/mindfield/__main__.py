"""`python -m mindfield SCRIPT.py`: run a script that was written for ACT-R's `actr.py`."""

import argparse
import sys
from pathlib import Path
from types import ModuleType

from . import Error, __version__, actr, replace_actr
from ._debugging import GREETING


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 1 << 62:
        raise argparse.ArgumentTypeError(f"give a whole number from 0 to 2^62, not `{text}`")
    return int(text)


def main() -> None:
    """Run the script as Python would, and then any code given after it."""
    parser = argparse.ArgumentParser(
        prog="python -m mindfield",
        description="Run a Python script in which `import actr` gives mindfield.actr. Without one, open a prompt.",
        epilog="Example: python -m mindfield -c 'experiment()' fan.py",
    )
    parser.add_argument("--version", action="version", version=f"mindfield {__version__}")
    parser.add_argument("-c", metavar="CODE", action="append", default=[], help="code to run after the script")
    parser.add_argument("-i", action="store_true", help="open a prompt afterwards")
    parser.add_argument("--seed", metavar="N", type=_seed, help="derive every model's random streams from this")
    parser.add_argument(
        "--set", metavar="KEY=VALUE", action="append", default=[], help="fix a :parameter or a Lisp *variable*"
    )
    parser.add_argument("--debug", action="store_true", help="open the debugger at the script's first run")
    parser.add_argument("script", nargs="?", type=Path, help="the script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="the script's own arguments")
    options = parser.parse_args()
    if options.script and not options.script.is_file():
        parser.exit(1, f"there is no file `{options.script}`\n")

    session = actr.session
    try:
        session._change(options.seed, options.set)
    except Error as error:
        parser.exit(1, f"{error}\n")
    if options.debug:
        print(GREETING)
        session._debug(False)
    replace_actr()
    # Unlike `runpy`, this leaves the script's module in place, for the code and the prompt that come after it.
    module = sys.modules["__main__"] = ModuleType("__main__")
    names = vars(module)
    if options.script:
        sys.argv = [str(options.script), *options.arguments]
        sys.path.insert(0, str(options.script.resolve().parent))
        module.__file__ = str(options.script)
        exec(compile(options.script.read_bytes(), options.script, "exec"), names)
    for statement in options.c:
        exec(statement, names)
    if session._is_debugged() and (options.script or options.c) and not options.i:
        print("The script has ended.")
        session._debug(True)
    if options.set and (options.script or options.c):
        try:
            # `actr` only prints the fault of a model that a setting does not fit, so one more is defined here.
            session.fork().eval("(progn (clear-all) (define-model settings))")
            session._check_settings()
        except Error as error:
            parser.exit(1, f"{error}\n")
    if options.i or not (options.script or options.c):
        import code

        code.interact(f"mindfield {__version__}", local=names, exitmsg="")


if __name__ == "__main__":
    main()
