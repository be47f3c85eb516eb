"""Importing `actr` gives `mindfield.actr`, with whatever a project has added to its own copy of ACT-R's `actr.py`.

The copy is never run whole, since it would open a socket. Its statements are run one by one in `mindfield.actr`, but
for those that make the connection and the functions that are there already.
"""

import ast
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

_CLASSES = frozenset({"actr", "interface", "request"})
# What belongs to the socket and its threads, or to ACT-R's Environment.
_OURS = _CLASSES | {"connection", "current_connection", "current_model", "import_from_path", "process_events"}
_OURS |= {"set_current_model", "start", "stop"}


def _bound_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    return {target.id for target in targets if isinstance(target, ast.Name)}


def _only_passes_on(theirs: ast.FunctionDef, ours: Any) -> bool:
    """Whether a function just hands the arguments that ours has to a command, so that ours does the same, faster."""
    match theirs.body:
        case [ast.Return(ast.Call(ast.Attribute(ast.Name("current_connection"), method), [command, *passed], []))]:
            names = tuple(argument.arg for argument in theirs.args.args)
        case _:
            return False
    return (
        isinstance(ours, FunctionType)
        and names == ours.__code__.co_varnames[: ours.__code__.co_argcount]
        and list(map(ast.unparse, theirs.args.defaults)) == list(map(repr, ours.__defaults__ or ()))
        and method == ("evaluate" if theirs.name.startswith("run") else "evaluate_single")
        and getattr(command, "value", None) == theirs.name.replace("_", "-")
        and tuple(getattr(argument, "id", None) for argument in passed) == names
    )


def adopt(module: ModuleType, file: Path) -> None:
    """Run in `module` what a copy of ACT-R's `actr.py` adds to it or changes. Any other file is left alone."""
    statements = ast.parse(decode_source(file.read_bytes()), file).body
    if not any("current_connection" in _bound_names(statement) for statement in statements):
        return
    names = vars(module)

    def run(statement: ast.stmt, into: dict[str, Any]) -> None:
        exec(compile(ast.Module([statement], []), file, "exec"), names, into)

    for statement in statements:
        if isinstance(statement, ast.ClassDef) and statement.name in _CLASSES and statement.name in names:
            for method in statement.body:
                if isinstance(method, ast.FunctionDef) and not hasattr(names[statement.name], method.name):
                    made: dict[str, Any] = {}
                    run(method, made)
                    setattr(names[statement.name], method.name, made[method.name])
        elif isinstance(statement, ast.Import):
            # Python 3.12 lost `imp`, which only ACT-R's own `import_from_path` needs.
            statement.names = [it for it in statement.names if it.name != "imp" or sys.version_info < (3, 12)]
            if statement.names:
                run(statement, names)
        elif not _bound_names(statement) & _OURS and not (
            isinstance(statement, ast.FunctionDef) and _only_passes_on(statement, names.get(statement.name))
        ):
            run(statement, names)


class Finder:
    """Finds every module called `actr`, also inside a package."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self._adopted: set[Path] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """How to import a module, if it is one of those."""
        if name.rpartition(".")[2] != "actr":
            return None
        found = PathFinder.find_spec(name, path)
        folders = found.submodule_search_locations if found else None
        if folders and any((Path(folder) / "actr.py").is_file() for folder in folders):
            return None
        file = Path(found.origin) if found and found.origin and found.origin.endswith("actr.py") else None
        if name != "actr" and not (file and b"current_connection" in file.read_bytes()):
            return None
        return ModuleSpec(name, self, loader_state=file)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python to make the module that stands in until `exec_module`."""

    def exec_module(self, module: ModuleType) -> None:
        """Put `mindfield.actr` in the module's place."""
        file = module.__spec__.loader_state if module.__spec__ else None
        sys.modules[module.__name__] = self._module
        if file and file not in self._adopted:
            self._adopted.add(file)
            adopt(self._module, file)
