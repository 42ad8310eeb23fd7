import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import ne0

QUICK = {"settings": {"stop": {"generations": 8}}, "threads": 1}
# In another order as numbers than as text, and with one that a file would take for a blank.
NAMES = np.array(["10", "9", "NA"])


def tones(count, seed, rows=48):
    """Of two channels, the second has a tone whose pitch is the class."""
    rng, kinds = np.random.default_rng(seed), np.arange(count) % 3
    X = rng.normal(0, 0.2, (count, 2, rows))
    X[:, 1] += np.sin((0.4 + kinds)[:, None] * np.arange(rows) + rng.uniform(0, 7, (count, 1)))
    return X, NAMES[kinds]


def test_recordings_come_as_aeon_has_them_or_as_frames():
    (X, y), (new, wanted) = tones(36, 1), tones(30, 2)
    model = ne0.SequenceClassifier(max_bytes=700, **QUICK).fit(X, y)
    found, shares = model.predict(new), model.predict_proba(new)
    assert list(found) == list(wanted) == list(model.classes_[shares.argmax(axis=1)])
    assert model.score(new, wanted[::-1]) == pytest.approx(1 / 3)
    assert model.network_.footprint[0] <= 700
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict_proba(list(new)), shares)

    frames = [pd.DataFrame(it.T, columns=["a", "b"]) for it in X]
    assert clone(model).fit(frames, y).network_.edges == model.network_.edges
    uneven = [it[:, : 40 + at % 9] for at, it in enumerate(new)]
    assert model.score(uneven, wanted) > 0.9
    assert cross_val_score(clone(model), X[:, 1], np.arange(36) % 3, cv=2).min() > 0.8


def test_a_long_frame_gives_each_row_the_class_of_its_recording():
    X, y = tones(36, 1)
    frame = pd.DataFrame({"take": np.arange(36).repeat(48), "x": X[:, 1].ravel()})
    model = ne0.SequenceClassifier(recording="take", **QUICK)
    model.fit(frame, y.repeat(48), groups=frame["take"] // 6)
    assert list(model.predict(frame)) == list(y.repeat(48))
    assert np.array_equal(model.network_(frame)[47::48].argmax(axis=1), np.tile([1, 0, 2], 12))


def test_a_stream_has_a_label_for_each_row_or_none():
    X, _ = tones(12, 1, rows=200)
    stream, y = np.concatenate(X.transpose(0, 2, 1)), (np.arange(12.0) % 3).repeat(200)
    y[np.arange(2400) % 200 < 40] = np.nan
    model = ne0.SequenceClassifier(**QUICK).fit(stream, y)
    assert model.window_ == 32
    assert model.score(stream, y) > 0.97
    first, second = model.predict([stream[:900], stream[900:]])
    assert np.array_equal(first, model.predict(stream)[:900])
    assert np.array_equal(second, model.predict(stream[900:]))


def test_mistakes_are_named():
    (X, y), model = tones(12, 1), ne0.SequenceClassifier(**QUICK)
    for arguments, message in [
        ((X, y[1:]), "numbers of recordings"),
        ((X.transpose(0, 2, 1), y), r"\(channels, moments\)"),
        ((X, np.linspace(0, 1, 12)), "continuous"),
        ((X, ["a"] * 12), "same value"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(*arguments)


def test_short_recordings_in_a_matrix_are_not_taken_for_a_stream_in_silence():
    rows = np.random.default_rng(1).normal(size=(60, 12))
    with pytest.raises(ValueError, match=r"X\[:, None, :\]"):
        ne0.SequenceClassifier().fit(rows, np.arange(60) % 3)
