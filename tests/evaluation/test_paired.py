import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from moodline.evaluation.curves import calibration, calibration_error, roc
from moodline.evaluation.paired import paired_tests

A = np.r_[np.ones(30, bool), np.zeros(12, bool), np.ones(58, bool)]
B = np.r_[np.zeros(30, bool), np.ones(12, bool), np.ones(58, bool)]


def test_the_test_is_mcnemars_with_holms_correction():
    tests = paired_tests({"a": A, "b": B, "same": A}, np.arange(100))
    p = stats.chi2.sf((30 - 12 - 1) ** 2 / 42, 1)
    assert tests["p"].to_list() == pytest.approx([p, 1, p])
    assert tests["p_holm"].to_list() == pytest.approx([3 * p, 1, 3 * p])
    assert tests["difference"].to_list() == pytest.approx([0.18, 0, -0.18])
    assert tests["real"].to_list() == [True, False, True]


def test_copies_add_no_evidence():
    once = paired_tests({"a": A, "b": B}, np.arange(100))
    thrice = paired_tests({"a": np.tile(A, 3), "b": np.tile(B, 3)}, np.tile(np.arange(100), 3))
    assert thrice.row(0)[2:] == pytest.approx(once.row(0)[2:])


def test_the_curves():
    random = np.random.default_rng(0)
    chances = random.random(5000).round(2)
    inside = random.random(5000) < chances
    false, true = roc(inside, chances).to_numpy().T
    assert np.trapezoid(true, false) == pytest.approx(roc_auc_score(inside, chances), abs=0.002)
    assert calibration_error(calibration(inside, chances)) < 0.03
    assert calibration_error(calibration(inside, chances / 2)) == pytest.approx(0.25, abs=0.02)
