"""Taking a run to its end: the progress bar, Ctrl-C and errors."""

import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ne0._native import Run
from ne0.result import Result

_UNDECLARED_NOISE = (
    "the same network got different scores, so the task was treated as noisy: means over many "
    "scores chose the winner and give its fitness. With noisy=True the function gets a seed, and the run is quicker and repeatable"
)


def drive(run: Run, step: Callable[[], None], progress: bool | None) -> Result:
    """Steps until the run is over. Whatever ends it early, the best so far is kept."""
    try:
        _step_to_end(run, step, progress)
    except KeyboardInterrupt:
        if run.latest is None:
            raise
        result = Result(**run.result())
        warnings.warn("interrupted: this is the best network so far", stacklevel=3)
        return result
    except Exception as error:
        # The first error says more than a save that finds no winner.
        with suppress(ValueError, OSError):
            vars(error)["ne0_result"] = Result(**run.result())
            error.add_note("The best network so far is in this exception's `ne0_result`.")
        raise
    else:
        result = Result(**run.result())
        if result.found_noise:
            warnings.warn(_UNDECLARED_NOISE, stacklevel=4)
        return result
    finally:
        run.release()


def progress_bar(progress: bool | None, **style: Any) -> Any:
    """Unless told, it shows in terminals and notebooks and stays out of log files."""
    from tqdm.auto import tqdm

    return tqdm(disable=not _shown(progress), leave=False, **style)


def _shown(progress: bool | None) -> bool:
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return watched if progress is None else progress


def _step_to_end(run: Run, step: Callable[[], None], progress: bool | None) -> None:
    if not _shown(progress):
        while not run.done:
            step()
        return
    layout = "{percentage:3.0f}%|{bar:24}| {elapsed}{postfix}"
    with progress_bar(True, total=1.0, miniters=0, bar_format=layout) as bar:
        while not run.done:
            step()
            if latest := run.latest:
                bar.n, evaluations, best = latest
                bar.set_postfix_str(f"best {best:.6g} after {evaluations:,} evaluations", False)
                bar.update(0)
