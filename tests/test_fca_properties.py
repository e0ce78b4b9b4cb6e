"""Seeded property tests: the plain and the compiled algorithms against brute force and against `concepts`."""

from itertools import chain, combinations, product

import numpy as np
import pytest
from conftest import context_of

from lattice_nb.fca import enumeration, implications, selection
from lattice_nb.fca.beyond import TriadicContext
from lattice_nb.fca.selection import aoc_poset


@pytest.fixture(params=["plain", "compiled"], autouse=True)
def path(request, monkeypatch):
    for module in (enumeration, implications):
        monkeypatch.setattr(module, "PLAIN_STEPS", 10**12 if request.param == "plain" else -1)


def subsets(items):
    return [frozenset(s) for s in chain.from_iterable(combinations(items, k) for k in range(len(items) + 1))]


def small(seed):
    random = np.random.default_rng(seed)
    return context_of(random.random(random.integers(0, 8, 2)) < random.uniform(0.1, 0.9))


def brute_concepts(context):
    return {context.concept(attributes=subset) for subset in subsets(context.attributes)}


def brute_covers(concepts):
    return {(a, b) for a in concepts for b in concepts if a < b and not any(a < c < b for c in concepts)}


def named_edges(lattice):
    concepts = list(lattice)
    edges = {(concepts[lower], concepts[upper]) for lower, upper in lattice.edges}
    assert len(edges) == len(lattice.edges)
    return edges


def saturate(members, rules):
    while extra := {m for rule in rules if set(rule.premise) <= members for m in rule.conclusion} - members:
        members = members | extra
    return members


@pytest.mark.parametrize("seed", range(40))
def test_concepts_edges_and_icebergs_match_brute_force(seed):
    context = small(seed)
    every = brute_concepts(context)
    for support in range(len(context.objects) + 1):
        lattice, expected = context.lattice(support), {c for c in every if len(c.extent) >= support}
        assert len(lattice) == len(expected) and set(lattice) == expected
        assert named_edges(lattice) == brute_covers(expected)
        assert lattice.support.tolist() == sorted((len(c.extent) for c in expected), reverse=True)
        assert lattice.complete == (expected == every)


@pytest.mark.parametrize("width", [63, 64, 65, 127, 128, 129])
@pytest.mark.parametrize("shape", ["tall", "wide", "square"])
def test_word_boundaries_match_concepts(width, shape):
    size, density = {"tall": ((width, 7), 0.4), "wide": ((7, width), 0.4), "square": ((width, width), 0.025)}[shape]
    context = context_of(np.random.default_rng(width).random(size) < density)
    lattice, reference = context.lattice(), context.to_concepts().lattice
    assert {(c.extent, c.intent) for c in lattice} == {(c.extent, c.intent) for c in reference}
    expected = {(lower.extent, c.extent) for c in reference for lower in c.lower_neighbors}
    assert {(a.extent, b.extent) for a, b in named_edges(lattice)} == expected
    assert set(context.lattice(2)) == {c for c in lattice if len(c.extent) >= 2}


@pytest.mark.parametrize("width", [63, 64, 65, 127, 128, 129])
def test_wide_basis_is_sound_and_complete(width):
    random = np.random.default_rng(width)
    context = context_of(random.random((4, width)) < 0.5)
    rules = list(context.implications())
    assert all(context.check(rule.premise, rule.conclusion).holds for rule in rules)
    for size in (0, 1, 1, 2, 2, 2, 3, 3, 4):
        members = set(random.choice(context.attributes, size).tolist())
        assert saturate(members, rules) == set(context.concept(attributes=members).intent)


@pytest.mark.parametrize("seed", range(40))
def test_basis_is_the_pseudo_intents_and_is_sound_complete_and_minimal(seed):
    context = small(seed)
    closure = {s: frozenset(context.concept(attributes=s).intent) for s in subsets(context.attributes)}
    pseudo = []
    for members, closed in closure.items():  # smaller sets come first
        if members != closed and all(closure[p] <= members for p in pseudo if p < members):
            pseudo.append(members)
    rules = list(context.implications())
    assert len(rules) == len(pseudo) and {frozenset(rule.premise) for rule in rules} == set(pseudo)
    assert all(rule == context.check(rule.premise, rule.conclusion) for rule in rules)
    assert all(saturate(members, rules) == closed for members, closed in closure.items())
    for rule in rules:
        assert not set(rule.conclusion) <= saturate(set(rule.premise), [r for r in rules if r != rule])
    if len(context.objects) >= 2:
        assert set(context.implications(min_support=2)) == {rule for rule in rules if rule.support >= 2}


@pytest.mark.parametrize("seed", range(15))
def test_lattice_laws_and_navigation(seed):
    lattice = small(seed).lattice()
    every, meet, join = list(lattice), lattice.meet, lattice.join
    assert (lattice.top, lattice.bottom) == (every[0], every[-1]) == (meet(), join())
    for i, j, k in np.random.default_rng(seed).integers(len(every), size=(15, 3)):
        a, b, c = every[i], every[j], every[k]
        assert meet(a, b) == max((x for x in every if x <= a and x <= b), key=lambda x: len(x.extent))
        assert join(a, b) == min((x for x in every if a <= x and b <= x), key=lambda x: len(x.extent))
        assert meet(a, join(a, b)) == a == join(a, meet(a, b))
        assert meet(a, meet(b, c)) == meet(meet(b, a), c) and join(a, join(b, c)) == join(join(b, a), c)
        assert lattice.index(a) == i and a in lattice
        assert lattice.ideal(a) == [x for x in every if x <= a] and lattice.filter(a) == [x for x in every if a <= x]
        assert set(lattice.upper_neighbours(a)) == {up for low, up in brute_covers(every) if low == a}
        owned = set(a.intent + b.intent)
        fitting = [x for x in every if set(x.intent) <= owned]
        assert lattice.classify(owned) == [x for x in fitting if not any(y < x for y in fitting)]


@pytest.mark.parametrize("seed", range(25))
def test_selections_stability_and_reduction(seed, monkeypatch):
    context = small(seed)
    lattice = context.lattice()
    for chosen in (lattice.best(4), aoc_poset(context)):
        assert named_edges(chosen) == brute_covers(set(chosen))
    introducers = [context.concept(objects=g) for g in context.objects]
    assert set(aoc_poset(context)) == {*introducers, *(context.concept(attributes=m) for m in context.attributes)}
    exact = np.array([np.mean([context.intent(s) == c.intent for s in subsets(c.extent)]) for c in lattice])
    assert np.allclose(lattice.stability().low, exact)
    monkeypatch.setattr(selection, "EXACT_STABILITY", 0)
    for bounds in (lattice.stability(), lattice.select(range(len(lattice))).stability()):
        assert (bounds.low <= exact + 1e-9).all() and (exact <= bounds.high + 1e-9).all()
    reduced = context.reduce()
    assert (len(reduced.lattice()), len(reduced.lattice().edges)) == (len(lattice), len(lattice.edges))
    lower, upper = (np.bincount(end, minlength=len(lattice)) for end in lattice.edges.T)
    assert reduced.shape == ((upper == 1).sum(), (lower == 1).sum())  # the join- and meet-irreducible concepts
    assert all(rule == context.check(rule.premise, rule.conclusion) for rule in lattice.rules(0.3))


@pytest.mark.parametrize("seed", range(20))
def test_triadic_concepts_match_definition_6(seed):
    random = np.random.default_rng(seed)
    y = random.random(random.integers(1, 5, 3)) < random.uniform(0.3, 0.9)
    axes = [range(size) for size in y.shape]
    expected = set()
    for a1, a2, a3 in product(*map(subsets, axes)):
        derived = (
            {g for g in axes[0] if all(y[g, m, b] for m in a2 for b in a3)},
            {m for m in axes[1] if all(y[g, m, b] for g in a1 for b in a3)},
            {b for b in axes[2] if all(y[g, m, b] for g in a1 for m in a2)},
        )
        if derived == (a1, a2, a3):
            expected.add(tuple(tuple(map(str, sorted(side))) for side in derived))
    for least in [(0, 0, 0), (1, 1, 1), (1, 2, 1), (1, 0, 2)]:
        found = [(c.extent, c.intent, c.modus) for c in TriadicContext(*axes, y).concepts(*least)]
        assert sorted(found) == sorted(c for c in expected if all(len(side) >= k for side, k in zip(c, least)))
