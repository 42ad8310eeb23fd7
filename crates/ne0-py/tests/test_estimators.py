import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import ne0


def expected_failures(estimator):
    reason = "as in scikit-learn's forests, repeated rows are dealt otherwise than weighted ones"
    checks = [f"check_sample_weight_equivalence_on_{it}_data" for it in ["dense", "sparse"]]
    return dict.fromkeys(checks, reason)


@pytest.mark.filterwarnings("ignore:.*no better than a constant")
@parametrize_with_checks(
    [ne0.Classifier(evaluations=2000), ne0.Regressor(evaluations=2000)],
    expected_failed_checks=expected_failures,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_grid_search_over_a_pipeline_finds_a_curved_border():
    pipeline = make_pipeline(StandardScaler(), ne0.Classifier())
    search = GridSearchCV(pipeline, {"classifier__evaluations": [1, 20_000]}, cv=2)
    search.fit(*make_moons(1500, noise=0.1, random_state=0))
    assert search.best_params_ == {"classifier__evaluations": 20_000}
    # A straight border gets about 0.88.
    assert search.score(*make_moons(500, noise=0.1, random_state=1)) > 0.95


def test_a_regressor_works_in_the_users_units_and_names_with_missing_values():
    rows = pd.DataFrame({"<b>kelvin</b>": np.linspace(250, 350, 200)})
    target = 1e4 + 30 * rows.iloc[:, 0]
    rows.iloc[100] = np.nan
    regressor = ne0.Regressor(evaluations=5000).fit(rows, target)
    assert regressor.score(rows, target) > 0.999
    assert regressor.network_.inputs == ["<b>kelvin</b>"]


def test_scores_are_not_passed_off_as_probabilities():
    rows, labels = make_moons(50, random_state=0)
    classifier = ne0.Classifier(preset="paper", evaluations=1000)
    assert not hasattr(classifier, "predict_proba")
    assert not hasattr(classifier.fit(rows, labels), "predict_proba")
    assert hasattr(
        ne0.Classifier(preset="paper", settings={"task.loss": "suitable"}), "predict_proba"
    )


def test_the_front_keeps_to_the_limits_and_needs_only_its_columns():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4)), columns=list("abcd"))
    target = 3 * rows.b + np.abs(rows.d) + 0.1 * rows.a
    regressor = ne0.Regressor(max_edges=12, max_inputs=2).fit(rows, target)
    front = regressor.front_
    assert [member.edges for member in front] == sorted({member.edges for member in front})
    assert front[-1].network == regressor.network_
    assert front[-1].edges <= 12
    assert front[-1].columns == ["b", "d"]
    assert np.abs(front[-1].network(rows[["d", "b"]])[:, 0] - target).mean() < 0.15
    with pytest.raises(ValueError, match="'d' is not among"):
        front[-1].network(rows[["a", "b"]])


def test_counts_quantiles_monotone_columns_and_effort():
    rng = np.random.default_rng(100)
    X = rng.uniform(0.5, 2, (2000, 2))
    counts = rng.poisson(X[:, 1] * (2 + np.sin(6 * X[:, 0])))
    model = ne0.Regressor(loss="poisson", exposure=1, increasing=[0]).fit(X, counts)
    grid = np.column_stack([np.linspace(-5, 5, 200), np.ones(200)])
    assert np.diff(model.predict(grid)).min() > -1e-5
    assert model.predict(grid * [1, 3]) == pytest.approx(3 * model.predict(grid), rel=1e-4)
    for signs in [1, 1], {"x0": -1}:
        with pytest.raises(ValueError, match="not of signs"):
            ne0.Regressor(increasing=signs).fit(X, counts)
    y = X[:, 0] + rng.normal(size=2000)
    low = ne0.Regressor(quantile=0.2, effort="high", settings={"stop.work": 1}).fit(X, y)
    assert np.mean(y < low.predict(X)) == pytest.approx(0.2, abs=0.03)
