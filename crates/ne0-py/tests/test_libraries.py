"""One table gives one answer, whichever library and type hold it."""

from datetime import date, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import ne0
from ne0 import estimators

ROWS = 300
RNG = np.random.default_rng(100)
A, KIND = RNG.uniform(0, 10, ROWS), RNG.integers(0, 3, ROWS)
# No straight line through the kinds comes near this.
Y = A + np.array([0, 9, -5])[KIND]
LIBRARIES = {
    "pandas": lambda table: table.to_pandas(integer_object_nulls=True),
    "pandas on arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_arrow,
    "arrow": lambda table: table,
    "batch": lambda table: table.to_batches()[0],
}
libraries = pytest.mark.parametrize("convert", LIBRARIES.values(), ids=LIBRARIES)


def regressor(**options):
    return ne0.Regressor(n_jobs=1, evaluations=60, **options)


def table(values, dtype=None):
    return pa.table({"a": A, "c": pa.array([values[it] for it in KIND], dtype)})


def assert_predicts(fitted, frame, wanted=Y):
    assert fitted.predict(frame) == pytest.approx(wanted, abs=0.1)
    assert fitted.network_(frame)[:, 0] == pytest.approx(wanted, abs=0.1)


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        (["red", "green"], pa.string()),
        (["red", "green"], pa.string_view()),
        (["red", "green"], pa.dictionary(pa.int8(), pa.string())),
        ([True, False], None),
        ([2**60 + 1, 2**60 + 2], None),
        ([1.5, 4.0], pa.float32()),
        ([Decimal("1.25"), Decimal("2.50")], None),
        ([date(2024, 1, 1), date(2024, 1, 2)], None),
        ([time(8, 30), time(17)], None),
        ([timedelta(hours=-1), timedelta(days=2)], None),
    ],
    ids=str,
)
def test_a_null_is_missing_in_every_type(values, dtype):
    rows = table([*values, None], dtype)
    # pandas cannot hold Arrow's views.
    names = [it for it in LIBRARIES if (it, dtype) != ("pandas on arrow", pa.string_view())]
    frames = [LIBRARIES[it](rows) for it in names]
    for given in frames:
        fitted = regressor(time=False).fit(given, Y)
        for frame in frames:
            assert_predicts(fitted, frame)
        assert fitted.network_({"a": 1.0, "c": None}) == pytest.approx([-4], abs=0.1)


@libraries
def test_a_zone_survives(convert):
    hours = pd.date_range("2024-01-01", periods=960, freq="h", tz="America/New_York")
    wave = 10 * np.sin(hours.hour.to_numpy() / 24 * 2 * np.pi)
    zoned, tokyo, naive = (
        convert(pa.table({"t": it}))
        for it in [hours, hours.tz_convert("Asia/Tokyo"), hours.tz_localize(None)]
    )
    for given in [pd.DataFrame({"t": hours}), zoned]:
        fitted = regressor().fit(given, wave)
        assert_predicts(fitted, zoned, wave)
        assert_predicts(fitted, tokyo, wave)
    with pytest.raises(ValueError, match="zone"):
        fitted.predict(naive)
    with pytest.raises(ValueError, match="zone"):
        regressor().fit(naive, wave).network_(zoned)


@libraries
def test_a_number_is_one_label_in_either_precision(convert):
    frames = [convert(table([0.1, 0.2, 0.3], it)) for it in [pa.float32(), pa.float64()]]
    for given in frames:
        fitted = regressor(categories=["c"]).fit(given, Y)
        for frame in [*frames, {"a": A, "c": np.array(["0.1", "0.2", "0.3"])[KIND]}]:
            assert fitted.network_(frame)[:, 0] == pytest.approx(Y, abs=0.1)
    widened = convert(table(np.float32([0.1, 0.2, 0.3]).tolist()))
    assert_predicts(regressor(categories=["c"]).fit(widened, Y), frames[1])


def test_a_number_for_a_missing_value_is_one_in_either_precision():
    frames = [table([0, 1, -999.9], it) for it in [pa.float32(), pa.float64()]]
    fitted = regressor(reading={"missing": ["-999.9"]}).fit(frames[0], Y)
    for frame in [*frames, table([0, 1, None])]:
        assert_predicts(fitted, frame)


@pytest.mark.parametrize("step", ["Y", "Q", "M", "W", "D"])
def test_a_period_is_the_date_on_which_it_starts(step):
    periods = pd.period_range("1900", periods=ROWS, freq=step)[RNG.permutation(ROWS)]
    frame, starts = pd.DataFrame({"p": periods, "a": A}), periods.to_timestamp()
    wanted = A + 5 * ((starts - starts.min()) / (starts.max() - starts.min())).to_numpy()
    fitted = regressor(trend="hold", calendar=False).fit(frame, wanted)
    for rows in [frame, frame.assign(p=starts), frame.astype(object), pa.table(frame)]:
        assert np.abs(fitted.predict(rows) - wanted).mean() < 0.1


@pytest.mark.parametrize(
    "convert", [lambda it: pd.Series(it, dtype="boolean"), pl.Series, pa.array, np.array]
)
def test_a_target_keeps_its_type_and_may_have_no_null(convert):
    rows, classifier = A[:, None], ne0.Classifier(evaluations=60, positive=True, threshold=0.5)
    predicted = classifier.fit(rows, convert((A > 6).tolist())).predict([[1], [9]])
    assert predicted.dtype == bool
    assert predicted.tolist() == [False, True]
    with pytest.raises(ValueError, match=r"null|Unknown label"):
        classifier.fit(rows, convert([None, *(A[1:] > 6).tolist()]))


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("dtype", [object, str])
def test_an_array_may_hold_text(dtype):
    frame = table(["u", "v", None]).to_pandas()
    rows = frame.to_numpy().astype(dtype)
    for given in [frame, rows, rows.tolist(), pd.DataFrame(rows)]:
        assert_predicts(regressor().fit(given, Y), rows)
    rows[0, 0] = np.inf
    with pytest.raises(ValueError, match="inf"):
        regressor().fit(frame, Y).predict(rows)


def test_a_sparse_matrix_is_its_dense_one():
    pipeline = make_pipeline(OneHotEncoder(), regressor()).fit(KIND[:, None], Y - A)
    assert pipeline.predict([[0], [1], [2]]) == pytest.approx([0, 9, -5], abs=0.1)
    rows = np.c_[A, KIND == 1, KIND == 2]
    for kind in [sparse.csr_matrix, sparse.csc_array, sparse.dok_array]:
        assert_predicts(regressor().fit(kind(rows), Y), kind(rows))


@pytest.mark.parametrize("convert", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_positions_count_from_0(convert):
    rows = convert(np.c_[A, KIND])
    for position in [[1], np.array([1]), [-1], 1]:
        assert regressor(categories=position).fit(rows, Y).score(rows, Y) > 0.999
    assert regressor(ignore=[0]).fit(rows, Y).feature_importances_.tolist() == [0, 1]
    for wrong in ["1", 2, True, 1.0]:
        with pytest.raises(ValueError, match="position"):
            regressor(categories=[wrong]).fit(rows, Y)


def test_the_first_column_may_be_the_group_or_the_time_and_digits_may_be_a_name():
    frame = pd.DataFrame({"first": np.arange(ROWS) // 10, "a": A, "1": KIND})
    notes = regressor(group=0, categories=["1"]).fit(frame, Y).result_.notes
    assert any('same "first"' in it for it in notes)
    fitted = regressor(time=0, categories=["1"]).fit(frame, Y)
    assert any('"first"' in it and "earliest" in it for it in fitted.result_.notes)
    assert fitted.score(frame, Y) > 0.999


@pytest.mark.filterwarnings("ignore:.*no better than a constant")
def test_groups_stay_on_one_side_of_the_split():
    # One group is the validation share, and an input that marks it is all that tells its target.
    groups = RNG.permutation(np.arange(ROWS) % 6)
    marks, target = np.eye(6)[groups] + RNG.normal(0, 0.01, (ROWS, 6)), 10.0 * groups + A / 100

    def error(fitted):
        # The validation rows choose the network, which may hit one group's value by chance.
        return fitted.result_.scores["linear"]["rmse"]

    options = {"group": False, "time": False}
    assert error(regressor(**options).fit(marks, target)) < 1
    for labels in [groups, pd.Series(groups).astype(str), pa.array(groups + 2**60)]:
        fitted = regressor().fit(marks, target, groups=labels)
        assert error(fitted) > 3
        assert fitted.result_.scores["count"] == ROWS // 6
    with config_context(enable_metadata_routing=True):
        routed = regressor().set_fit_request(groups=True)
        params = {"params": {"groups": groups}, "cv": GroupKFold(6), "return_estimator": True}
        fits = cross_validate(routed, marks, target, **params)["estimator"]
    assert all('same "groups"' in " ".join(it.result_.notes) for it in fits)
    with pytest.raises(ValueError, match="inconsistent"):
        regressor().fit(marks, target, groups=groups[1:])
    with pytest.raises(ValueError, match="not both"):
        regressor(group=0).fit(marks, target, groups=groups)


def test_n_jobs_counts_as_in_scikit_learn(monkeypatch):
    asked, run = [], estimators.run_in_rust

    def noting(task, options, threads, progress):
        asked.append(threads)
        return run(task, options, 1, progress)

    monkeypatch.setattr(estimators, "run_in_rust", noting)
    monkeypatch.setattr(estimators, "cpu_count", lambda: 8)
    for options in [{}, {"n_jobs": None}, {"n_jobs": 3}, {"n_jobs": -2}, {"threads": 2}]:
        ne0.Regressor(evaluations=10, **options).fit(A[:, None], Y)
    assert asked == [-1, 1, 3, 7, 2]
    with pytest.raises(ValueError, match="n_jobs"):
        ne0.Regressor(n_jobs=0).fit(A[:, None], Y)


def test_an_outlier_counts_only_if_it_is_to_be_kept():
    rows, target = A[:, None], A + np.random.default_rng(1).normal(0, 0.1, ROWS)
    target[7] = 1e4
    options = {"validation_fraction": 0, "log": False}
    assert regressor(**options).fit(rows, target).score(rows, A) > 0.99
    assert regressor(**options, keep_outliers=True).fit(rows, target).score(rows, A) < 0
