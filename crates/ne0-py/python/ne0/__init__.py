"""Neuroevolution that shows its work.

>>> import ne0
>>> result = ne0.evolve(lambda network: -abs(network([2.0])[0] - 6), inputs=1, outputs=1, target=-0.1)
>>> round(result.network([2.0])[0])
6

`evolve_gym` needs Gymnasium, and `Classifier` and `Regressor` need scikit-learn. Neither is imported
until it is used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ne0._native import Batch, Network
from ne0.comparison import Comparison, compare
from ne0.driver import Progress
from ne0.evolution import Evolution, evolve
from ne0.result import FrontMember, Result, learn, report
from ne0.scoring import Candidate
from ne0.seeds import repeat

if TYPE_CHECKING:
    from ne0.estimators import Classifier as Classifier
    from ne0.estimators import Regressor as Regressor
    from ne0.gym import Policy as Policy
    from ne0.gym import evolve_gym as evolve_gym
    from ne0.sequences import SequenceRegressor as SequenceRegressor
    from ne0.signals import SequenceClassifier as SequenceClassifier

__all__ = [
    "Batch",
    "Candidate",
    "Comparison",
    "Evolution",
    "FrontMember",
    "Network",
    "Progress",
    "Result",
    "compare",
    "evolve",
    "learn",
    "repeat",
    "report",
]

# Each name's module, and the extra that installs what it imports.
_OPTIONAL = {
    "Classifier": ("estimators", "sklearn"),
    "Regressor": ("estimators", "sklearn"),
    "SequenceRegressor": ("sequences", "sklearn"),
    "SequenceClassifier": ("signals", "sklearn"),
    "Policy": ("gym", "gym"),
    "evolve_gym": ("gym", "gym"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _OPTIONAL:
            raise AttributeError(f"module 'ne0' has no attribute {name!r}")
        module, extra = _OPTIONAL[name]
        try:
            return getattr(import_module(f"ne0.{module}"), name)
        except ModuleNotFoundError as error:
            error.add_note(f"ne0.{name} needs the extra ne0[{extra}]")
            raise
