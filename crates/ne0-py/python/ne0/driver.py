"""Taking a run to its end: the progress bar, the callback, Ctrl-C and errors."""

import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from ne0._native import Network, Run
from ne0.result import Result
from ne0.scoring import Answer

_UNDECLARED_NOISE = (
    "the same network got different scores, so the task was treated as noisy: means over many "
    "scores chose the winner and give its fitness. With noisy=True the function gets a seed, and the run is quicker and repeatable"
)
_NOTHING_LEARNED = (
    "nothing was learned: the winner is no better than a constant output, or than what the search "
    "began with"
)
_NOTHING_SEEN = (
    "normalise=True has seen no inputs. It needs the networks that it gave, or copies of them, to "
    "be run in the process that got them"
)
_NO_ROOM = (
    "the budget had no room for a generation of episodes this long, so the winner is what the "
    "search began with. Raise the budget, or shorten the episodes"
)


class Progress(NamedTuple):
    """Where a run stands after a generation."""

    generation: int
    evaluations: int
    steps: int
    """Simulator steps, or 0 for a task without episodes."""
    fitness: float
    """The winner's so far. Under noise it is an estimate."""
    network: Network


Callback: TypeAlias = Callable[[Progress], bool | None]
"""Returning `True` stops the run."""


def drive(
    run: Run, step: Callable[[], None], progress: bool | None, callback: Callback | None
) -> Result:
    """Steps until the run is over. Whatever ends it early, the best so far is kept."""
    try:
        _step_to_end(run, step, progress, callback)
    except KeyboardInterrupt:
        if run.latest is None:
            raise
        result = Result(**run.result())
        warnings.warn("interrupted: this is the best network so far", stacklevel=4)
        return result
    except Exception as error:
        # If there is no winner to save, the error is raised alone.
        with suppress(ValueError, OSError):
            vars(error)["ne0_result"] = Result(**run.result())
            error.add_note("The best network so far is in this exception's `ne0_result`.")
        raise
    else:
        result = Result(**run.result())
        if result.found_noise:
            warnings.warn(_UNDECLARED_NOISE, stacklevel=4)
        if result.generations == 0 and result.stopped in ("steps", "time") and result.steps:
            warnings.warn(_NO_ROOM, stacklevel=4)
        if result.failures and result.failures > (result.max_failures or 0):
            problem = f"the winner failed on {result.failures:.1%} of fresh seeds"
            over = ", which is over max_failures" if result.max_failures else ""
            warnings.warn(f"{problem}{over}, and its fitness leaves those out", stacklevel=4)
        if result.learned_nothing:
            warnings.warn(_NOTHING_LEARNED, stacklevel=4)
        return result if result.stopped else replace(result, stopped="callback")
    finally:
        run.release()


def tell(run: Run, answers: Sequence[Answer], must_see: bool) -> None:
    """Plays a round, and warns as soon as the scores have come without inputs to normalise."""
    was_blind = run.is_blind
    run.tell(answers)
    if must_see and run.is_blind and not was_blind:
        warnings.warn(_NOTHING_SEEN, stacklevel=3)


def progress_bar(progress: bool | None, **style: Any) -> Any:
    """Unless told, it shows in terminals and notebooks and stays out of log files."""
    from tqdm.auto import tqdm

    return tqdm(disable=not _shown(progress), leave=False, **style)


def _shown(progress: bool | None) -> bool:
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return watched if progress is None else progress


def _step_to_end(
    run: Run, step: Callable[[], None], progress: bool | None, callback: Callback | None
) -> None:
    layout, reported = "{percentage:3.0f}%|{bar:24}| {elapsed}{postfix}", -1
    style = {"total": 1.0, "miniters": 0, "bar_format": layout}
    with progress_bar(True, **style) if _shown(progress) else nullcontext() as bar:
        while not run.done:
            step()
            if not (latest := run.latest):
                continue
            spent, generation, evaluations, steps, best = latest
            if bar is not None:
                cost = f"{evaluations:,} evaluations" + (f", {steps:,} steps" if steps else "")
                bar.n = spent
                bar.set_postfix_str(f"best {best:.6g} after {cost}", False)
                bar.update(0)
            if callback and generation > reported and (winner := run.winner):
                reported = generation
                if callback(Progress(generation, evaluations, steps, best, winner)):
                    return
