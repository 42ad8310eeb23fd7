"""Data frames as people have them, and what the estimators offer beyond fit and predict."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.metrics import recall_score

import ne0

ROWS = 900


@pytest.fixture(scope="module")
def shop():
    rng = np.random.default_rng(100)
    day = pd.date_range("2021-01-01", periods=ROWS)
    frame = pd.DataFrame(
        {
            "order_id": np.arange(ROWS) + 5000,
            "day": day,
            "town": rng.choice(["Oslo", "Tromsø", "<b>"], ROWS),
            "size": pd.Categorical(rng.choice([4, 6, 8], ROWS)),
            "member": rng.random(ROWS) < 0.5,
            "stay": pd.to_timedelta(rng.uniform(0, 30, ROWS), unit="h"),
            "items": pd.array(rng.integers(0, 40, ROWS), dtype="Int64"),
            "remark": [f"remark {row}" for row in range(ROWS)],
        }
    )
    sales = 20 + 5 * (day.day_of_week >= 5) + 3 * (frame.town == "Oslo") + 4 * (frame["size"] == 6)
    sales = sales + 2 * frame.member + frame.stay.dt.total_seconds() / 36_000
    frame.loc[::17, "items"], frame.loc[5::50, "remark"] = None, None
    return frame, (sales + rng.normal(0, 0.2, ROWS)).rename("sales")


@pytest.fixture(scope="module")
def regressor(shop):
    return ne0.Regressor(threads=-1).fit(*shop)


def test_each_kind_of_column_is_read_and_explained(shop, regressor):
    frame, sales = shop
    assert np.sqrt(np.mean((regressor.predict(frame) - sales) ** 2)) < 0.25
    assert regressor.network_.inputs == ["day", "town", "size", "member", "stay", "items"]
    # The variances of the terms that make up the sales.
    variances = np.array([0, 25 * 10 / 49, 9 * 2 / 9, 16 * 2 / 9, 1, 0.75, 0, 0])
    assert regressor.feature_importances_ == pytest.approx(variances / variances.sum(), abs=0.04)
    notes = " ".join(regressor.result_.notes)
    assert '"order_id" is left out: an ID' in notes
    assert "earliest rows train" in notes
    assert "time=False" in notes
    assert regressor.result_.scores["rows"] == "validation"


def test_a_loaded_model_takes_the_frame_and_its_text(shop, regressor, tmp_path):
    frame, expected = shop[0], regressor.predict(shop[0])
    regressor.network_.save(tmp_path / "model.json")
    network = ne0.Network.load(tmp_path / "model.json")
    frame.to_csv(tmp_path / "shop.csv", index=False)
    for rows in [frame, frame.iloc[:, ::-1], pd.read_csv(tmp_path / "shop.csv")]:
        assert network(rows)[:, 0] == pytest.approx(expected, rel=1e-6)
    assert network(frame.iloc[3]) == pytest.approx([expected[3]], rel=1e-6)
    with pytest.raises(ValueError, match='row 1: "soon" in column "day" is not a date'):
        network(frame.assign(day="soon"))


def test_a_pickled_estimator_keeps_its_intervals_and_its_report(shop, regressor, tmp_path):
    (frame, sales), copy = shop, pickle.loads(pickle.dumps(regressor))
    low, high = copy.predict_interval(frame, 0.9).T
    assert 0.84 < np.mean((low <= sales) & (sales <= high)) < 0.97
    assert copy.front_[0].network.interval(frame).shape == (ROWS, 1, 2)
    copy.result_.report(tmp_path / "report.html")
    assert "What each column does" in (tmp_path / "report.html").read_text("utf-8")
    copy.result_.save(tmp_path / "run")
    assert ne0.Network.load(tmp_path / "run") == regressor.network_
    longer = frame.head(2).assign(stay=pd.to_timedelta([10, 99], unit="h"))
    assert copy.outside(longer).tolist() == [False, True]


def test_weights_balance_and_a_threshold_each_move_the_border():
    rng = np.random.default_rng(100)
    sick = rng.random(4000) < 0.05
    rows = (2.0 * sick + rng.normal(size=4000))[:, None]

    def recall(weights=None, **options):
        return recall_score(sick, ne0.Classifier(**options).fit(rows, sick, weights).predict(rows))

    # Bayes's border is at 2.47, and for equal classes at 1.
    assert recall() == pytest.approx(0.32, abs=0.1)
    for found in [
        recall(class_weight="balanced"),
        recall(class_weight={False: 1, True: 19}),
        recall(weights=1 + 18 * sick),
        recall(threshold=0.05),
    ]:
        assert found == pytest.approx(0.84, abs=0.06)


def test_several_targets_share_one_network():
    rows = np.random.default_rng(100).uniform(-1, 1, (300, 2))
    targets = pd.DataFrame({"sum": 1e4 * rows.sum(axis=1), "gap": np.abs(rows[:, 0])})
    regressor = ne0.Regressor().fit(rows, targets)
    assert regressor.network_.outputs == ["sum", "gap"]
    assert regressor.score(rows, targets) > 0.99
    assert regressor.predict_interval(rows).shape == (300, 2, 2)


def test_a_constant_target_is_accepted_and_noise_is_named():
    rng = np.random.default_rng(100)
    rows = rng.normal(size=(200, 2))
    assert ne0.Regressor().fit(rows, np.full(200, 7.5)).predict(rows[:2]) == pytest.approx(7.5)
    assert ne0.Classifier().fit(rows, ["a"] * 200).predict(rows[:2]).tolist() == ["a", "a"]
    with pytest.warns(UserWarning, match="no better than a constant"):
        ne0.Regressor().fit(rows, rng.normal(size=200))


@pytest.mark.parametrize("fault", [{"threshold": 2}, {"max_edges": 0}, {"ignore": ["nothing"]}])
def test_a_failed_fit_leaves_the_estimator_unfitted(fault):
    rows = np.arange(40.0)[:, None]
    classifier = ne0.Classifier().fit(rows, rows[:, 0] > 20).set_params(**fault)
    with pytest.raises(ValueError, match=r"threshold|max_edges|nothing"):
        classifier.fit(rows, rows[:, 0] > 20)
    assert not [name for name in vars(classifier) if name.endswith("_")]
    with pytest.raises(NotFittedError):
        classifier.predict(rows)


def test_a_prediction_that_is_a_guess_warns_and_gets_no_narrow_interval():
    rng = np.random.default_rng(100)
    frame = pd.DataFrame({"x": rng.uniform(0, 10, 200), "kind": rng.choice(["a", "b"], 200)})
    y = frame.x + 20 * (frame.kind == "a") + rng.normal(0, 0.1, 200)
    regressor = ne0.Regressor(max_edges=5).fit(frame, y)
    with warnings.catch_warnings(action="error"):
        assert np.ptp(regressor.predict_interval(frame.head(3)), axis=1).max() < 1

    with pytest.warns(UserWarning, match='a blank where .* 2 in "x"'):
        regressor.predict(pd.DataFrame({"x": [1, np.nan, np.nan], "kind": "a"}))
    with pytest.warns(UserWarning, match='a category that .* 1 in "kind"'):
        [[low, high]] = regressor.predict_interval(pd.DataFrame({"x": [1.0], "kind": "c"}))
    assert (low, high) == pytest.approx((y.min(), y.max()))


def test_an_array_of_a_loggers_rows_is_not_flattered():
    rng = np.random.default_rng(100)
    X = rng.normal(size=(60, 3)).repeat(15, axis=0) + rng.normal(0, 0.03, (900, 3))
    y = rng.integers(0, 2, 60).repeat(15)
    with warnings.catch_warnings(action="ignore"):
        fits = [ne0.Classifier(random_state=seed).fit(X, y) for seed in range(100, 110)]
    # Each is scored on only nine stretches.
    assert np.mean([it.result_.scores["model"]["error"] for it in fits]) > 30
    assert all(it.result_.scores["against_constant"] != "better" for it in fits)
    assert ne0.Classifier(time=False).fit(X, y).result_.scores["model"]["error"] < 5
