"""See how a language model organises concepts. Names are imported on first use, so importing the package is quick."""

__version__ = "0.1.0"

import importlib
import typing

if typing.TYPE_CHECKING:
    from .evaluation.compare import compare as compare
    from .evaluation.datasets import load_dataset as load_dataset
    from .evaluation.evaluate import evaluate as evaluate
    from .fca.context import Concept as Concept
    from .fca.context import Context as Context
    from .fca.implications import Implication as Implication
    from .fca.lattice import Lattice as Lattice
    from .fca.relational import Relation as Relation
    from .fca.relational import relational_contexts as relational_contexts
    from .fca.reshaping import scale as scale
    from .fca.selection import aoc_poset as aoc_poset
    from .fca.triadic import TriadicContext as TriadicContext
    from .files.errors import InputError as InputError
    from .files.errors import LatticeWarning as LatticeWarning
    from .files.errors import LimitError as LimitError
    from .models.encoders import Encoder as Encoder
    from .models.encoders import load_encoder as load_encoder
    from .models.loading import LanguageModel as LanguageModel
    from .models.loading import load_model as load_model
    from .montague.lexicon import load_lexicon as load_lexicon
    from .montague.suite import modifier_tests as modifier_tests
    from .probing.gibbs import discover as discover
    from .probing.probe import probe as probe
    from .probing.run import Run as Run
    from .probing.storage import load_run as load_run
    from .probing.vocabulary import suggest_names as suggest_names
    from .theory.counting import count_pairs as count_pairs
    from .views.heatmap import heatmap as heatmap
    from .views.outputs import write_run as write_run
    from .views.widget import explore as explore

_HOMES = {
    "InputError": "files.errors",
    "LatticeWarning": "files.errors",
    "LimitError": "files.errors",
    "Concept": "fca.context",
    "Context": "fca.context",
    "Lattice": "fca.lattice",
    "Implication": "fca.implications",
    "scale": "fca.reshaping",
    "aoc_poset": "fca.selection",
    "TriadicContext": "fca.triadic",
    "Relation": "fca.relational",
    "relational_contexts": "fca.relational",
    "LanguageModel": "models.loading",
    "load_model": "models.loading",
    "Encoder": "models.encoders",
    "load_encoder": "models.encoders",
    "probe": "probing.probe",
    "Run": "probing.run",
    "load_run": "probing.storage",
    "discover": "probing.gibbs",
    "suggest_names": "probing.vocabulary",
    "load_dataset": "evaluation.datasets",
    "evaluate": "evaluation.evaluate",
    "compare": "evaluation.compare",
    "heatmap": "views.heatmap",
    "explore": "views.widget",
    "write_run": "views.outputs",
    "count_pairs": "theory.counting",
    "load_lexicon": "montague.lexicon",
    "modifier_tests": "montague.suite",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'lattice_nb' has no attribute {name!r}")
    return getattr(importlib.import_module(f"lattice_nb.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
