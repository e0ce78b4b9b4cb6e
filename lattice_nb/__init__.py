"""See how a language model organises concepts. Names are imported on first use, so importing the package is quick."""

__version__ = "0.1.0"

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

_HOMES = {
    "InputError": "files.errors",
    "LimitError": "files.errors",
    "LatticeWarning": "files.errors",
    "Concept": "fca.context",
    "Context": "fca.context",
    "Lattice": "fca.lattice",
    "load_model": "models.loading",
    "load_dataset": "evaluation.datasets",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'lattice_nb' has no attribute {name!r}")
    return getattr(_import_module(f"lattice_nb.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
