"""Published counts, awkward tables, limits and interruption."""

import csv
import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from conftest import context_of, run_python

import lattice_nb as ln
from lattice_nb.fca.beyond import Relation, relational_contexts


def test_published_counts(test_data):
    rows = list(csv.DictReader((test_data / "contexts/counts.csv").read_text().splitlines()))
    assert rows
    for row in rows:
        context = ln.Context.read(test_data / "contexts" / row["file"])
        lattice = context.lattice()
        found = [*context.shape, context.crosses, len(lattice), len(lattice.edges), len(context.implications())]
        assert found == [int(count) for count in list(row.values())[1:]], row["file"]


@pytest.mark.parametrize(
    "table, concepts",
    [
        ([[1]], 1),
        ([[1, 1], [0, 1]], 2),
        ([[0, 1], [1, 0]], 4),
        (np.ones((0, 3)), 1),
        (np.ones((3, 0)), 1),
        (np.ones((0, 0)), 1),
    ],
)
def test_degenerate_tables_count_draw_and_export(table, concepts, tmp_path):
    lattice = context_of(table).lattice()
    assert len(lattice) == concepts == len(lattice.draw().boxes)
    assert len(json.loads(lattice.write(tmp_path / "l.json").read_text())["concepts"]) == concepts


def test_the_empty_set_need_not_be_closed_and_a_basis_may_be_empty():
    assert [(r.premise, r.conclusion) for r in context_of([[1, 1], [0, 1]]).implications()] == [((), ("m1",))]
    rules = context_of([[0, 1], [1, 0]]).implications()
    assert repr(rules) == "0 implications" and rules.to_pandas().empty


def test_limits_refuse_with_a_support_that_works():
    context = context_of(~np.eye(30, dtype=bool))
    for call in (context.lattice, context.implications):
        with pytest.raises(ln.LimitError, match="limit of 2,000,000 concepts.*min_support=26"):
            call()
    assert len(context.lattice(26)) == 1 + 30 + 435 + 4060 + 27405
    cube = context_of(~np.eye(5, dtype=bool))
    assert len(cube.lattice(max_concepts=32, max_edges=80).edges) == 80
    with pytest.raises(ln.LimitError, match="31 concepts"):
        cube.lattice(max_concepts=31)
    with pytest.raises(ln.LimitError, match="79 edges"):
        len(cube.lattice(max_edges=79).edges)
    with pytest.raises(ln.LimitError, match="2 implications"):
        context_of(np.eye(4)).implications(max_implications=2)


def test_small_tables_load_neither_numba_nor_torch():
    run_python(
        "import sys, lattice_nb as ln; assert 'numpy' not in sys.modules\n"
        "c = ln.Context(['a', 'b'], ['p', 'q'], [[1, 0], [0, 1]]); c.implications(); c.lattice().draw()\n"
        "assert not {'numba', 'torch'} & set(sys.modules)"
    )


def test_ctrl_c_stops_a_search_that_would_never_end():
    script = (
        "import signal, numpy as np, lattice_nb as ln; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "c = ln.Context(range(50), range(50), ~np.eye(50, dtype=bool)); c.implications(48); print(flush=True)\n"
        "c.implications(max_concepts=2**60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_relational_analysis_of_pizzas(test_data):
    links, kinds, heat = (
        ln.Context.read(test_data / f"gold/pizza/{name}.csv")
        for name in ("pizza_topping", "topping_kind", "topping_spiciness")
    )
    facts = {t: [m for table in (kinds, heat) if t in table.objects for m in table.intent(t)] for t in links.attributes}
    toppings = ln.Context.from_dict(facts)
    contexts = {"pizza": links.select(attributes=[]), "topping": toppings}
    result = relational_contexts(contexts, [Relation("has", "pizza", "topping", links, q) for q in ("some", "only")])
    pizzas, on = result["pizza"], {pizza: set(links.intent(pizza)) for pizza in links.objects}
    extents = [set(concept.extent) for concept in toppings.lattice(1)]
    expected = [tuple(p for p in on if on[p] & e) for e in extents] + [
        tuple(p for p in on if on[p] <= e) for e in extents
    ]
    assert sorted(pizzas.extent(name) for name in pizzas.attributes) == sorted(expected)
    assert "American" in pizzas.extent("has some (meat)") and "Margherita" not in pizzas.extent("has some (meat)")
    assert result["topping"] == toppings
