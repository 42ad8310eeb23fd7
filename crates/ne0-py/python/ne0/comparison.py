"""Groups of runs, side by side."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape

from ne0 import _native
from ne0.options import Path
from ne0.result import Result


@dataclass(frozen=True, repr=False)
class Comparison:
    """It prints as a table of means with 95% intervals, and a notebook shows its curves too."""

    _table: str
    _curves: str
    _page: str

    def __repr__(self) -> str:
        return self._table

    def _repr_html_(self) -> str:
        return f"{self._curves}<pre>{escape(self._table)}</pre>"

    def report(self, path: Path, *, force: bool = False) -> None:
        """Writes it as an HTML page. Unless forced, it replaces only an earlier report."""
        _native.write_page(self._page, path, force)


def compare(groups: Mapping[str, Iterable[Result]]) -> Comparison:
    """Compares named groups of runs of one task, each with the first."""
    runs = [(str(name), [run._checkpoint for run in group]) for name, group in groups.items()]
    return Comparison(*_native.comparison(runs))
