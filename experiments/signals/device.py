"""C source on this machine, and its size on a Cortex-M0."""

import ctypes
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from numpy.typing import NDArray

# Only what the entry reaches is kept, of the model and of libgcc, libm and newlib-nano.
LINK = (
    "arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -Os -ffunction-sections -fdata-sections "
    "-Wl,--gc-sections -nostartfiles --specs=nano.specs -fstack-usage"
)


def classify(source: str, windows: list[NDArray[Any]]) -> list[int]:
    """By the source's `int classify(const T *rows, int count)`."""
    with TemporaryDirectory() as folder:
        Path(folder, "model.c").write_text(source)
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "model.c", "-lm"], cwd=folder, check=True)
        function = ctypes.CDLL(f"{folder}/a.out").classify
    function.argtypes = [ctypes.c_char_p, ctypes.c_int]
    return [function(it.tobytes(), len(it)) for it in windows]


def size(source: str, entry: str) -> tuple[int, int]:
    """The bytes of flash, and the frames of all its own functions together."""
    with TemporaryDirectory() as folder:
        Path(folder, "model.c").write_text(source)
        subprocess.run([*LINK.split(), "model.c", "-lm", f"-Wl,-e,{entry}"], cwd=folder, check=True)
        sizes = subprocess.check_output(["arm-none-eabi-size", "a.out"], cwd=folder, text=True)
        frames = next(Path(folder).glob("*.su")).read_text().splitlines()
    text, data, *_ = sizes.splitlines()[1].split()
    return int(text) + int(data), sum(int(frame.split()[1]) for frame in frames)
