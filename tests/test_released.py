"""Each released name, argument, default and flag stays, or CHANGELOG.md says what to write instead.

fixtures/released.json is the `surface()` of the latest release.
"""

import importlib
import inspect
import json
import re
from pathlib import Path

import pytest
import typer

import lattice_nb as ln
from lattice_nb.cli import app

# Public functions return these. Their modules may move, so they are found by name.
RETURNED = "Options Cut Evidence Discovery Dataset Evaluation Comparison Implications TriadicConcept Diagram Explorer "
RETURNED += "Lexicon ModifierResults Taxonomy Group Verdict Sweep Results"


def parameters(function):
    listed = inspect.signature(function).parameters.values()
    return [[p.name, p.kind.name, None if p.default is p.empty else repr(p.default)] for p in listed]


def members(name, kind):
    ours = [base for base in kind.__mro__[::-1] if base.__module__.startswith("lattice_nb")]
    own = {key: value for base in ours for key, value in vars(base).items() if not key.startswith("_")}
    fields = {f"{name}.{key}": [] for key in [*getattr(kind, "__annotations__", {}), *own] if not key.startswith("_")}
    methods = (key for key, value in own.items() if inspect.isfunction(value) or isinstance(value, classmethod))
    return fields | {f"{name}.{key}": parameters(getattr(kind, key)) for key in methods}


def surface():
    public = {name: getattr(ln, name) for name in ln.__all__}
    found = {name: [] if name.endswith(("Error", "Warning")) else parameters(value) for name, value in public.items()}
    root = Path(ln.__file__).parent
    for path in sorted(root.glob("*/[!_]*.py")):
        for name in RETURNED.split():
            if f"\nclass {name}:" in (text := path.read_text(encoding="utf-8")) or f"\nclass {name}(" in text:
                public[name] = getattr(importlib.import_module(f"lattice_nb.{path.parent.name}.{path.stem}"), name)
    for name, value in public.items():
        found |= members(name, value) if inspect.isclass(value) else {}
    for name, command in typer.main.get_command(app).commands.items():
        for option in command.params:
            for flag in option.opts + option.secondary_opts:
                found[f"lattice-nb {name} {flag}"] = [
                    [t, "TRAIT", repr(getattr(option, t))] for t in ("default", "required", "multiple")
                ]
    return found


ONCE = ["multiple", "TRAIT", "False"]  # a flag may become repeatable
# What the released functions took through **options.
TUNING = [[name, "KEYWORD_ONLY", "None"] for name in ("articles", "pool", "rule", "threshold", "per_object")]
SPELT_OUT = {
    "probe": TUNING + [[name, "KEYWORD_ONLY", "None"] for name in ("direction", "method", "calibrate", "per_piece")],
    "ask": TUNING
    + [[name, "KEYWORD_ONLY", "None"] for name in ("device", "precision", "revision")]
    + [["trust_remote_code", "KEYWORD_ONLY", "False"]],
}
RELEASED = json.loads((Path(__file__).parent / "fixtures/released.json").read_text())
CHANGED = "".join(re.findall(r"^\|[^|]*", (Path(__file__).parents[1] / "CHANGELOG.md").read_text(), re.MULTILINE))


def test_nothing_released_is_gone_or_changed():
    today, faults = surface(), []
    for name, before in RELEASED.items():
        now = today.get(name)
        if re.search(rf"`(ln\.)?{re.escape(name.removeprefix('lattice-nb '))}[`(]", CHANGED):
            continue
        if now is None:
            faults.append(f"{name} is gone")
            continue
        required = [p[0] for p in before if p[2] is None]  # such an argument may gain a default
        now = [[p[0], p[1], None] if p[0] in required else p for p in now]
        positional = [p for p in before if p[1] == "POSITIONAL_OR_KEYWORD"]
        before = [each for p in before for each in (SPELT_OUT.get(name, [p]) if p[1] == "VAR_KEYWORD" else [p])]
        faults += [f"{name} has changed {p[0]}" for p in before if p not in now and p != ONCE]
        faults += [f"{name} needs {p[0]}" for p in now if p not in before and p[2] is None and "VAR" not in p[1]]
        faults += [] if now[: len(positional)] == positional else [f"{name} has another order"]
    assert not faults


@pytest.mark.filterwarnings("ignore")
def test_a_program_written_against_the_release_runs(distilbert, tmp_path):
    animals, verbs = ["eagle", "duck", "shark", "lion"], ["fly", "swim", "hunt"]
    run = ln.probe(distilbert, ["A {object} can {attribute}.", "The {object} likes to {attribute}."], animals, verbs)
    assert (run.evidence.scores("avg") == run.scores).all().all()
    assert run.triadic().incidence.shape == (4, 3, 2) and len(run.pattern_quality) == 2
    assert run.raw_scores.max().max() <= 1 and len(run.suggest_objects(2)) == len(run.suggest_cells(2)) == 2
    better = run.with_options(pool="max").with_labels(ln.Context(["lion"], verbs, [[0, 0, 1]]))
    assert better.context().intent("lion") == ("hunt",) and better.labelled.sum() == 3
    assert ln.compare(run, ln.load_run(ln.write_run(better, tmp_path))).summary["objects"] == 4
    assert ln.explore(run).context == run.context()
