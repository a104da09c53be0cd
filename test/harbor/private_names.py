"""Usage: private_names.py BRIDGE. Prints, as JSON, the private names of Harbor's that the bridge's files use."""

import ast
import inspect
import json
import runpy
import sys
from pathlib import Path

from harbor.environments.docker.docker import DockerEnvironment
from harbor.trial.trial import Trial


def private_names(tree):
    """Attributes, methods and imports that begin with one underscore."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            names.add(node.attr)
        elif isinstance(node, ast.ClassDef):
            names.update(member.name for member in node.body if hasattr(member, "name"))
        elif isinstance(node, ast.ImportFrom):
            names.update(alias.name for alias in node.names)
    return {name for name in names if name.startswith("_") and not name.startswith("__")}


def defined_by(owner):
    """With the attributes that its instances are given."""
    sources = [ast.parse(inspect.getsource(base)) for base in owner.__mro__ if base.__module__.startswith("harbor.")]
    nodes = [node for tree in sources for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    return {*dir(owner), *(node.attr for node in nodes if isinstance(node.ctx, ast.Store))}


bridge = Path(sys.argv[1])
module = bridge / "harbor_private.py"
# A private import that Harbor has dropped fails here.
scope = runpy.run_path(str(module))
found = {"present": [], "missing": [], "elsewhere": []}
for node in ast.parse(module.read_text()).body:
    if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
        owner = (node.bases[0] if isinstance(node, ast.ClassDef) else node.args.args[0].annotation).id
        defined = defined_by(scope[owner])
        for name in private_names(node):
            found["present" if name in defined else "missing"].append(f"{owner}.{name}")

harbors = defined_by(Trial) | defined_by(DockerEnvironment)
for file in set(bridge.glob("*.py")) - {module}:
    tree = ast.parse(file.read_text())
    imported = {name for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) for name in private_names(node)}
    found["elsewhere"] += [f"{file.name}: {name}" for name in private_names(tree) & harbors | imported]
print(json.dumps(found))
