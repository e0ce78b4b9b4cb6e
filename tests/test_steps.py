"""Every tuned number outside sorting/ has a case that it gets right, and that goes wrong once it is switched off."""

from dataclasses import fields
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import xarray as xr
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

from lattice_nb.files.rows import named_rows, with_texts
from lattice_nb.groups.choosing import Grouping, clusters, described
from lattice_nb.groups.drafting import Drafting, explains
from lattice_nb.models.cards import Card
from lattice_nb.models.served import BARE
from lattice_nb.readers.asking import Asking, Exam
from lattice_nb.readers.domains import guess_domain
from lattice_nb.readers.half_spaces import Fitting, left_out, read_half_spaces
from lattice_nb.readers.judges import Stopping
from lattice_nb.readers.reading import Cells
from lattice_nb.readers.truth import TruthReader, truth_reading
from lattice_nb.scoring.binarising import Cutting, cut
from lattice_nb.scoring.calibration import Calibration, weigh
from lattice_nb.scoring.confidence import Trust, ignorance, tempered
from lattice_nb.scoring.labels import Learning, inferred, learn, learnt_level, most_informative, object_features

STEPS = []
AXES = ("object", "attribute", "pattern", "direction", "model")


def step(settings, **switched_off):
    """Register a case, which returns whether it came out right, with the values at which its steps do nothing."""

    def register(case):
        for name, value in switched_off.items():
            STEPS.append(pytest.param(case, settings, name, value, id=f"{settings.__name__}.{name}={value}"))
        return case

    return register


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def slots(log_prob, spread=0.0, pieces=1, directions=("attribute", "object")):
    """A tensor of one pattern, in which each direction says `log_prob` with noise of its own."""
    said = log_prob[..., None, None, None] + spread * noise(*log_prob.shape, 1, len(directions), 1)
    lengths = np.ones(said.shape)
    lengths[:, :, 0, 0, 0] = pieces
    return xr.Dataset({"log_prob": (AXES, said), "pieces": (AXES, lengths)}, {"direction": list(directions)})


def auc(truth, evidence):
    return roc_auc_score(truth.ravel(), evidence.scores("avg").ravel())


ONE_EACH = np.eye(6, dtype=bool)[np.arange(30) % 6]
KINDS = np.kron(noise(5, 12, seed=1) < np.linspace(-1.2, 1.2, 12), np.ones((20, 1), bool))


def crosses(evidence):
    return evidence.log_odds("avg") > evidence.level


def chosen(*rows):
    """The crosses of a slot that is a choice, with these probabilities in both directions."""
    return crosses(weigh(slots(np.log(rows))))


@step(Calibration, favourites=1)
def an_attribute_that_fits_most_objects_is_kept():
    found = chosen(*[[0.9, 0.004, 0.002]] * 8, [0.05, 0.9, 0.002], [0.9, 0.004, 0.001])
    return found[:8, 0].all() and not found[:, 2].any()


@step(Calibration, favourites=0)
def an_object_may_have_a_rare_attribute_beside_a_common_one():
    return chosen(*[[0.98, 0.01]] * 30, [0.67, 0.33])[-1, 1]


@step(Calibration, row_nats=0)
def a_runner_up_in_a_choice_is_kept():
    return chosen(*[[0.55, 0.45], [0.45, 0.55]] * 5).all()


@step(Calibration, row_share=0)
def a_runner_up_in_a_contrast_is_kept():
    return crosses(weigh(slots(-20 + 6.0 * ONE_EACH + 5.0 * np.roll(ONE_EACH, 1, axis=1)))).sum() == 60


@step(Calibration, column_nats=np.inf)
def an_object_that_fits_nothing_gets_no_cross():
    return not chosen(*np.where(ONE_EACH, 0.9, 0.001), [0.001] + [0.0001] * 5)[-1].any()


@step(Calibration, contrast_nats=np.inf)
def a_word_that_wins_by_habit_is_not_believed():
    return not chosen(*[[0.9, 0.002, 0.001]] * 4, [0.1, 0.01, 0.4], [0.45, 0.05, 0.02])[-1, 0]


@step(Calibration, curve=(0, 0, 0, 0))
def a_larger_margin_is_likelier():
    chance = weigh(slots(-20 + 6.0 * ONE_EACH)).scores("avg")
    return chance[ONE_EACH].min() > 0.8 > 0.2 > chance[~ONE_EACH].max()


@step(Calibration, length_shrinkage=np.inf)
def an_objects_dislike_of_long_words_is_taken_out():
    pieces = np.repeat([1, 3], 6)
    per_piece = -9 + 2 * KINDS + 3 * noise(100, 1) * (pieces > 1)
    evidence = weigh(slots(per_piece * pieces, pieces=pieces, directions=["attribute"]))
    return roc_auc_score(KINDS.ravel(), evidence.interaction.ravel()) > 0.82


@step(Calibration, length_shrinkage=0)
def the_only_long_word_keeps_its_column():
    pieces = np.array([1, 1, 1, 1, 1, 3])
    evidence = weigh(slots((-20 + 6 * ONE_EACH) * pieces, pieces=pieces, directions=["attribute"]))
    return (evidence.interaction[ONE_EACH] > 1).all()


@step(Calibration, signal=(98, 99))
def a_large_contrast_is_cut_at_each_objects_leaders():
    return np.array_equal(crosses(weigh(slots(-20 + 6.0 * ONE_EACH, directions=["object"]))), ONE_EACH)


@step(Calibration, agreement=(98, 99))
def so_is_a_small_one_on_which_the_directions_agree():
    return np.array_equal(crosses(weigh(slots(-20 + 1.0 * ONE_EACH, 0.05))), ONE_EACH)


@step(Calibration, smoothing=0, neighbours=10**6)
def noise_is_averaged_over_similar_objects():
    tensor = slots(-20 + 0.4 * KINDS, 0.5, directions=["object"]).assign(embedding=(("object", "feature"), 1.0 * KINDS))
    return auc(KINDS, weigh(tensor)) > 0.8


@step(Calibration, prior=0, prior_length=0)
def a_common_attribute_gets_its_due_whatever_its_length():
    pieces = np.tile([1, 3], 6)
    tensor = slots((-9 + 4 * KINDS.mean(axis=0) + 0.2 * KINDS) * pieces**0.75, 0.5, pieces)
    return auc(KINDS, weigh(tensor)) > 0.72


@step(Calibration, encoder=0)
def an_encoder_counts():
    encoded = {"similarity": (AXES[:2], 1.0 * KINDS), "embedding": (("object", "feature"), 1.0 * KINDS)}
    return auc(KINDS, weigh(slots(-20 + 0.0 * KINDS, 0.5).assign(encoded))) > 0.7


@step(Cutting, usual=0)
def a_rule_cuts_at_the_papers_threshold():
    return cut(np.array([[0, 0.4, 0.6, 1]]), "minmax").crosses.sum() == 2


@step(Cutting, leaders=0.5)
def a_runner_up_is_no_leader():
    return cut(np.array([[1, 0.55, -0.5, -0.5, -0.55]]), "leaders").crosses.sum() == 1


@step(Cutting, most_share=1)
def rank_fills_no_more_than_half_a_narrow_table():
    return cut(noise(20, 4), "rank").crosses.mean() == 0.5


@step(Cutting, most_per_root=99)
def and_less_of_a_wide_one():
    return cut(noise(20, 100), "rank").crosses.mean() < 0.2


@step(Trust, least_signal=0)
def a_faint_contrast_raises_a_doubt():
    return ignorance(weigh(slots(-20 + 0.1 * ONE_EACH)))


@step(Trust, least_agreement=-1)
def directions_that_disagree_raise_a_doubt():
    return ignorance(weigh(slots(-20 + 0.0 * KINDS, 2)))


@step(Trust, ignorant=1)
def a_doubted_run_is_sure_of_nothing():
    return tempered(np.array([0.99]), True, False, 0) < 0.6


@step(Trust, unchecked=1)
def one_direction_is_not_taken_at_its_word():
    return tempered(np.array([0.97]), False, True, 0) < 0.9


@step(Trust, slips=0)
def no_unchecked_cell_is_certain():
    return tempered(np.array([1.0]), False, False, 0) < 1


@step(Trust, labels_to_halve=10**9)
def labels_earn_trust_back():
    return tempered(np.array([0.99]), True, False, 300) > 0.95


def moved_by_a_yes(embedding=None):
    """How far each cell moves when the first is answered. The first two objects are alike, and the third is not."""
    log_odds, labels = np.array([[0, 3, -3], [0, 3, -3], [0, -3, 3], [0, -3, 3.0]]), np.full((4, 3), np.nan)
    labels[0, 0] = 1
    return learn(log_odds, object_features(log_odds, embedding), labels) - log_odds


@step(Learning, attribute=0)
def an_answer_bears_on_its_whole_column():
    return moved_by_a_yes()[2, 0] > 0.1


@step(Learning, object=0)
def an_answer_bears_on_its_row():
    return moved_by_a_yes()[0, 1] > 0.01


@step(Learning, similar=0, reach=0)
def an_answer_bears_most_on_similar_objects():
    return moved_by_a_yes()[1, 0] > 2 * moved_by_a_yes()[2, 0]


@step(Learning, embedding=0)
def the_embedding_says_which_are_similar():
    moved = moved_by_a_yes(np.eye(2)[[0, 1, 0, 1]])
    return moved[2, 0] > moved[1, 0]


@step(Learning, sure=0.5)
def an_even_chance_flips_no_cell():
    return not inferred(np.zeros((2, 1), bool), np.array([[1], [0.6]]), np.array([[1], [np.nan]]))[1, 0]


@step(Learning, settling=10**6)
def many_answers_move_the_cut_to_the_best_f1():
    return 0.3 < expit(learnt_level(-2, expit(4 * noise(50, 10)), 500)) < 0.5


@step(Learning, rank=10**6)
def the_features_of_a_long_list_stay_few():
    return object_features(noise(400, 30), None).shape[1] < 200


@step(Learning, candidates=10**6)
def the_next_object_to_label_comes_from_a_sample():
    with mock.patch("numpy.linalg.solve", wraps=np.linalg.solve) as solve:
        most_informative(noise(2100, 1), np.zeros(2100, bool), 1)
    return solve.call_args.args[1].shape[1] < 2100


def asked(answers, skill=1.0, text="", log_probabilities=None):
    """The reading of `answers`, which are in spreads from the centre of the judge's exam."""
    rows = with_texts(named_rows(map(str, range(len(answers)))), dict.fromkeys(map(str, range(len(answers))), text))
    cells = Cells(rows, tuple(map(str, range(answers.shape[1]))))
    return truth_reading(
        TruthReader(models=(Card(log_probabilities=log_probabilities),), exam=Exam(0, 1, skill)),
        answers[..., None],
        cells,
        [],
    )


def chance_of(answer, **how):
    offset, slope = asked(np.zeros((1, 1)), **how).curve
    return expit(offset + slope * answer)


@step(Asking, offset=0, slope=1)
def a_hesitant_true_is_doubted_and_a_firm_one_is_not():
    return chance_of(0.1) < 0.4 and chance_of(1) > 0.85


@step(Asking, text_offset=Asking.offset, text_slope=Asking.slope)
def a_quiet_true_about_a_text_counts_for_more():
    return chance_of(0.5, text="A lamp.") > 0.85


@step(Asking, bare_answer=BARE * 9)
def a_word_with_no_probability_is_not_certain():
    return 0.7 < chance_of(BARE, log_probabilities=False) < 0.9


@step(Asking, least_skill=-1)
def a_model_that_fails_its_exam_is_doubted():
    return asked(noise(9, 9), skill=0.2).doubts and not asked(noise(9, 9)).doubts


@step(Asking, hesitant=0)
def so_is_one_that_hesitates():
    return asked(np.where(noise(9, 9) < 0.5, 0.1, -2)).doubts


@step(Asking, most_true=1)
def and_one_that_agrees_to_everything():
    return asked(0.5 + abs(noise(9, 9))).doubts


@step(Asking, least_spread=0)
def and_one_that_answers_all_alike():
    return asked(-1 + 0.1 * noise(9, 9)).doubts


@step(Asking, most_clues=10**6)
def the_domain_of_a_long_list_is_guessed_from_a_short_line():
    echo = SimpleNamespace(complete=lambda _, __, lines: ["short." if len(lines[0]) < 200 else "long."])
    return guess_domain(echo, named_rows(map(str, range(500))).each, ["is odd"]) == "short"


def half_spaces(states, truth, labelled):
    labels = np.where(np.arange(len(truth))[:, None] < labelled, truth, np.nan)
    cells = Cells(named_rows(map(str, range(len(truth)))), tuple(map(str, range(truth.shape[1]))), labels)
    return read_half_spaces(states, range(len(states)), cells, Card("planted"))


@step(Fitting, penalty=0)
def an_object_can_be_left_out_of_a_fit_in_many_dimensions():
    truth = np.eye(2)[np.arange(8) % 2]
    with np.errstate(all="ignore"):
        return np.allclose(
            left_out(truth @ noise(2, 50) + 0.1 * noise(8, 50), truth, Fitting().penalty), truth, atol=0.1
        )


def false_findings():
    draws = (half_spaces(noise(1, 24, 30, seed=seed), noise(24, 4, seed=99 - seed) > 0, 20) for seed in range(60))
    return sum(not reading.doubts for reading in draws)


@step(Fitting, shuffles=1, margin=0)
def random_labels_are_seldom_a_finding():
    return false_findings() <= 3  # one in twenty


@step(Fitting, prior=1e6)
def a_few_labels_make_no_certainty():
    truth = np.eye(2, dtype=bool)[np.arange(20) % 2]
    log_odds = half_spaces((truth @ noise(2, 30) + noise(20, 30, seed=1))[None], truth, 6).tensor.log_odds
    return log_loss(truth[6:].ravel(), expit(log_odds.values[6:].ravel())) > 0.01


FIRST_TEN = np.arange(30) < 10


@step(Grouping, typical=0)
def a_kind_explains_only_what_nearly_all_its_members_share():
    return not explains(FIRST_TEN, np.column_stack([np.arange(30) < 7] * 2))


@step(Grouping, common=0)
def a_label_does_not_start_with_what_only_half_of_its_group_has():
    places = np.arange(60)
    table = np.column_stack([places < 11, places < 40, (places < 20) | (places >= 40)])
    return (draft := described(places < 20, table)) is not None and draft.members.sum() == 20


@step(Grouping, longest=50)
def a_label_is_short():
    table = np.arange(30)[:, None] != np.arange(22, 30)
    return described(np.arange(30) < 22, table).has.sum() <= 5


@step(Grouping, purity=0)
def a_label_picks_its_group_out():
    return described(FIRST_TEN, (np.arange(30) < 25)[:, None]) is None


@step(Grouping, most_rows=10**6)
def a_long_table_is_clustered_on_a_sample():
    return sum(1 for _ in clusters(noise(3010, 1))) < 2 * 3000


@step(Drafting, contrast=0)
def a_kind_that_is_like_the_rest_explains_nothing():
    return not explains(FIRST_TEN, np.ones((30, 3), bool))


@step(Drafting, distinctive=1)
def nor_does_another_word_for_one_attribute():
    return not explains(FIRST_TEN, FIRST_TEN[:, None]) and explains(FIRST_TEN, np.column_stack([FIRST_TEN] * 2))


@pytest.mark.parametrize("case, settings, name, value", STEPS)
def test_a_step_is_needed(case, settings, name, value, monkeypatch):
    assert case()
    # The settings are frozen and are passed as default arguments, so the field is overridden in its class.
    monkeypatch.setattr(settings, name, Fixed(value))
    assert not case()


class Fixed:
    def __init__(self, value):
        self.value = value

    def __get__(self, instance, owner):
        return self.value

    def __set__(self, instance, value):
        pass


def test_every_setting_has_a_case():
    every = Asking, Calibration, Cutting, Drafting, Fitting, Grouping, Learning, Stopping, Trust
    covered = {one.values[1:3] for one in STEPS} | {(Stopping, field.name) for field in fields(Stopping)}  # test_early
    assert covered == {(settings, field.name) for settings in every for field in fields(settings)}
