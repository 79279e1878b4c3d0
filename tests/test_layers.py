"""Imports run one way, and the dependencies are what the source imports."""

import ast
import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = [
    "errors limits",
    "running",
    "files",
    "lfg meaning download encoders",
    "text",
    "analysis annotate constraints",
    "formats views",
    "dop dag rules evaluate",
    "generation models query",
    "batch studies",
    "api",
    "web",
    "commands __init__",
    "__main__",
]
"""A part may import those of earlier lines. `formats` loads the views by name, as writers."""
LEVEL = {part: level for level, line in enumerate(LAYERS) for part in line.split()}


def imported_names(path):
    """Dotted names, those that functions import included."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = [
    (path.relative_to(ROOT).with_suffix(""), name.split("."))
    for path in sorted((ROOT / "lfgdop").rglob("*.py"))
    for name in imported_names(path)
]
OURS = [
    (path, name) for path, name in IMPORTS if name[0] == "lfgdop" and name[1:] and name[1] in LEVEL
]


def test_every_part_has_a_layer():
    assert {path.parts[1] for path, _ in IMPORTS} <= set(LEVEL)


def test_imports_run_one_way():
    crossing = [(path, name) for path, name in OURS if name[1] != path.parts[1]]
    assert crossing
    assert [(p, name) for p, name in crossing if LEVEL[name[1]] >= LEVEL[p.parts[1]]] == []


def test_lfg_imports_nothing_else_of_ours():
    assert {name[1] for path, name in OURS if path.parts[1] == "lfg"} == {"lfg"}


def test_names_that_cross_modules_are_public():
    assert [(path, name) for path, name in OURS if re.match("_[^_]", name[-1])] == []


def test_the_dependencies_are_what_the_source_imports():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    required = [*project["dependencies"], *extras["neural"], *extras["cluster"]]
    declared = {re.match(r"[\w-]+", each)[0].replace("-", "_") for each in required}
    assert {name[0] for _, name in IMPORTS} - sys.stdlib_module_names - {"lfgdop"} == declared
