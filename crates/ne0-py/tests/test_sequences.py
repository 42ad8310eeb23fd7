import multiprocessing
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import ne0

QUICK = {"settings": {"stop": {"generations": 12}}, "threads": 1}


def plant(rows, seed):
    u = np.repeat(np.random.default_rng(seed).uniform(0, 2, rows), 10)[:rows]
    y = np.full(rows, 3.0)
    for at in range(1, rows):
        y[at] = y[at - 1] + 0.05 * (u[at - 1] ** 2 - y[at - 1])
    return u, y


def test_a_plant_is_simulated_and_the_target_is_read_only_in_the_warm_up():
    model = clone(ne0.SequenceRegressor(**QUICK)).fit(*plant(2000, 1))
    u, y = plant(500, 2)
    found = model.predict(u, y[:50])
    assert np.sqrt(np.mean((found - y)[50:] ** 2)) < 0.03
    assert np.array_equal(model.predict(u, np.r_[y[:50], np.zeros(450)]), found)
    assert model.score(u, y) == pytest.approx(1 - np.mean((found - y)[50:] ** 2) / y[50:].var())
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(u, y[:50]), found)

    network = model.network_
    for at in range(60):
        assert network([u[at]])[0] == found[at]
        if at < 50:
            network.correct([y[at]])


def test_recordings_are_a_list_or_a_column():
    parts = [plant(300, seed) for seed in (1, 2)]
    frames = [pd.DataFrame({"u": u, "mode": np.where(u > 1, "high", "low")}) for u, _ in parts]
    targets = [pd.Series(y, name="level") for _, y in parts]
    listed = ne0.SequenceRegressor(**QUICK).fit(frames, targets)
    whole = pd.concat([frame.assign(unit=at) for at, frame in enumerate(frames)])
    joined = ne0.SequenceRegressor(recording="unit", **QUICK).fit(whole, pd.concat(targets))
    assert listed.network_.edges == joined.network_.edges
    apart = np.concatenate(listed.predict(frames, targets))
    assert np.array_equal(joined.predict(whole, pd.concat(targets)), apart)


def test_a_series_alone_is_forecast():
    y = np.sin(0.3 * np.arange(600))
    model = ne0.SequenceRegressor(horizon=3, **QUICK).fit(None, y)
    assert model.predict(None, y)[-1] == pytest.approx(np.sin(0.3 * 602), abs=0.01)
    assert model.score(None, y) > 0.999
    with pytest.raises(ValueError, match="needs y"):
        model.predict(None)


def test_targets_go_by_name_and_a_code_for_no_value_is_no_measurement():
    u, y = plant(600, 1)
    both = pd.DataFrame({"y": y, "z": 100 - 3 * y})
    coded = both.assign(y=both.y.mask(both.index % 50 == 9, -9999))
    model, clean = ne0.SequenceRegressor(**QUICK).fit(u, coded), coded.replace(-9999, np.nan)
    for other in (clean, coded[["z", "y"]], clean.astype("Float64")):
        assert np.array_equal(model.predict(u, other[:10]), model.predict(u, coded[:10]))
        assert model.score(u, other) == model.score(u, coded) > 0.9
    with pytest.raises(ValueError, match="the targets are"):
        model.predict(u, both.rename(columns={"z": "w"}))


@pytest.mark.parametrize("horizon", [0, 5])
def test_a_score_keeps_to_the_recordings_that_a_column_or_a_clock_makes(horizon):
    pairs = [plant(400, seed) for seed in (1, 2)]
    days = [pd.date_range(day, periods=400, freq="s") for day in ("2024-01-01", "2024-01-02")]
    frames = [pd.DataFrame({"u": u}, index=it) for (u, _), it in zip(pairs, days, strict=True)]
    targets = [y for _, y in pairs]
    whole, y = pd.concat(frames), np.concatenate(targets)
    model = ne0.SequenceRegressor(horizon=horizon, **QUICK).fit(whole, y)
    assert model.score(whole, y) == pytest.approx(model.score(frames, targets), abs=1e-12)
    if not horizon:
        assert np.array_equal(model.network_(whole)[:, 0], np.concatenate(model.predict(frames)))
    with pytest.raises(ValueError, match="runs backwards"):
        clone(model).fit(whole[::-1], y[::-1])


def test_mistakes_are_named():
    u, y = plant(300, 1)
    model = ne0.SequenceRegressor(**QUICK).fit(u, y)
    for call, message in [
        (lambda: model.score(u, y[:-1]), "numbers of rows"),
        (lambda: model.score(u[:10], y[:10]), "follow the warm-up"),
        (lambda: model.predict(None, y), "needs X"),
        (lambda: clone(model).fit(u, None), "needs y"),
        (lambda: clone(model).fit(u, np.r_[y[1:], np.inf]), "finite"),
        (lambda: ne0.SequenceRegressor(horizon=2.7).fit(u, y), "horizon must be"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.warns(UserWarning, match="no better"):
        clone(model).fit(u, np.random.default_rng(1).normal(size=300))


def test_a_process_that_is_forked_after_a_fit_can_fit_too():
    # Threads that outlive a fit are gone in the child, which would wait for them.
    ne0.SequenceRegressor(**QUICK).fit(*plant(600, 1))
    fit = ne0.SequenceRegressor(**QUICK).fit
    child = multiprocessing.get_context("fork").Process(target=fit, args=plant(600, 2), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
