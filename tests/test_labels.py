import pytest

import lattice_nb as ln
from lattice_nb.fca.context import little_zoo

PATTERN = "A {object} can {attribute}."


def test_a_misspelt_label_is_not_learnt_as_false(distilbert):
    zoo = little_zoo()
    labels = ln.Context(["shark"], ["fly", "swimm", "hunt"], [[0, 1, 1]])
    with pytest.warns(ln.LatticeWarning, match="'swimm' .near 'swim'"):
        run = ln.probe(distilbert, PATTERN, zoo.objects, zoo.attributes, labels=labels)
    assert run.labelled.sum() == 2 and "swim" in run.context().intent("shark") and "swimm" in run.warnings[0]


@pytest.mark.parametrize("whole_objects", [0, 1, 10])
def test_correcting_cells_does_not_spoil_the_rest(distilbert, whole_objects):
    gold = ln.load_dataset("regions").gold
    truth = gold.to_pandas()
    run = ln.probe(
        distilbert,
        "The official language of {object} is {attribute}.",
        gold.objects,
        gold.attributes,
        direction="attribute",
    )
    wrong = run.context().to_pandas() != truth
    given = wrong & (wrong.cumsum() <= 1)  # each attribute's first mistake
    given.iloc[: 20 * whole_objects : 20] = True
    corrected = run.with_labels(truth.astype(float).where(given)).context().to_pandas()
    assert given.sum().sum() >= 15 and not ((corrected != truth) & given).any().any()
    assert (corrected != truth).sum().sum() <= 1.25 * (wrong & ~given).sum().sum()


def test_a_label_that_agrees_costs_no_confidence_and_every_rule_still_cuts(distilbert):
    zoo = little_zoo()
    run = ln.probe(distilbert, PATTERN, zoo.objects, zoo.attributes)
    agreed = run.with_labels(run.context().select(["shark"]))
    assert agreed.context() == run.context() and agreed.verdict.wrong < run.verdict.wrong
    for rule in ("sigmoid", "log-minmax"):
        assert "swim" not in agreed.context(rule=rule).intent("sparrow")
