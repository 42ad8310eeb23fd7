"""Fits LightGBM's classifier to one CSV file and prints its error on another. The class is last."""

import json
import sys

import numpy as np
from lightgbm import LGBMClassifier


def main() -> None:
    train, test = (np.loadtxt(path, delimiter=",", skiprows=1) for path in sys.argv[1:])
    model = LGBMClassifier(n_jobs=1, verbose=-1).fit(train[:, :-1], train[:, -1])
    wrong = model.predict(test[:, :-1]) != test[:, -1]
    print(json.dumps({"test_error": 100 * float(np.mean(wrong))}))


if __name__ == "__main__":
    main()
