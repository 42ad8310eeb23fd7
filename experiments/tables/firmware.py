"""A model as C: its predictions on this machine, and its size on a microcontroller."""

import ctypes
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import unicorn
from numpy.typing import NDArray

PROCESSORS = {
    "Cortex-M0": "-mcpu=cortex-m0",
    "Cortex-M4F": "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16",
}
# Only what the entry reaches is kept, of the model and of libgcc, libm and newlib-nano.
LINK = "-mthumb -Os -ffunction-sections -fdata-sections -Wl,--gc-sections -nostartfiles"

# Addresses in the emulator. The linker puts the code at the second.
EXIT, TEXT, INPUTS, OUTPUTS, STACK = 0x100, 0x8000, 0x80000, 0x90000, 0x100000


@dataclass(frozen=True)
class Firmware:
    source: str
    # The function that a device would call.
    entry: str
    # C for `double answer(const void *row)`, which calls it. It is not part of the size.
    answer: str
    # From the table's rows to those that the entry takes.
    encode: Callable[[NDArray[np.float64]], NDArray[Any]]
    flags: list[str] = field(default_factory=list)

    def predict(self, inputs: NDArray[np.float64]) -> NDArray[np.float64]:
        with TemporaryDirectory() as folder:
            Path(folder, "model.c").write_text(self.source + self.answer)
            command = ["cc", "-O1", "-shared", "-fPIC", "model.c", "-lm", *self.flags]
            subprocess.run(command, cwd=folder, check=True)
            answer = ctypes.CDLL(f"{folder}/a.out").answer
        answer.restype, answer.argtypes = ctypes.c_double, [ctypes.c_void_p]
        rows = np.ascontiguousarray(self.encode(inputs))
        return np.array([answer(row.ctypes.data) for row in rows])

    def link(self, processor: str, folder: str) -> None:
        command = f"arm-none-eabi-gcc {PROCESSORS[processor]} {LINK} --specs=nano.specs model.c -lm"
        Path(folder, "model.c").write_text(self.source)
        arguments = [*command.split(), f"-Wl,-e,{self.entry}", *self.flags]
        subprocess.run(arguments, cwd=folder, check=True)

    def instructions(self, inputs: NDArray[np.float64]) -> float:
        """The mean number for a row on an emulated Cortex-M0. The entry takes inputs and outputs."""
        with TemporaryDirectory() as folder:
            self.link("Cortex-M0", folder)
            copy = "arm-none-eabi-objcopy -O binary -j .text -j .rodata a.out image"
            subprocess.run(copy.split(), cwd=folder, check=True)
            image, elf = (Path(folder, it).read_bytes() for it in ("image", "a.out"))
        core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
        core.mem_map(0, STACK)
        core.mem_write(TEXT, image)
        executed: list[int] = []
        core.hook_add(unicorn.UC_HOOK_CODE, lambda _, at, *__: executed.append(at))
        for row in self.encode(inputs):
            core.mem_write(INPUTS, row.tobytes())
            for name, value in {"R0": INPUTS, "R1": OUTPUTS, "SP": STACK, "LR": EXIT + 1}.items():
                core.reg_write(getattr(unicorn.arm_const, f"UC_ARM_REG_{name}"), value)
            core.emu_start(int.from_bytes(elf[24:28], "little"), EXIT)
        return len(executed) / len(inputs)

    def flash(self, processor: str) -> int:
        """The bytes of code, constants and initial values."""
        with TemporaryDirectory() as folder:
            self.link(processor, folder)
            sizes = subprocess.check_output(["arm-none-eabi-size", "a.out"], cwd=folder, text=True)
        text, data, *_ = sizes.splitlines()[1].split()
        return int(text) + int(data)

    def stack(self, processor: str) -> int:
        """The frames of all its own functions together, which no chain of their calls can pass."""
        command = f"arm-none-eabi-gcc {PROCESSORS[processor]} -mthumb -Os -fstack-usage -c model.c"
        with TemporaryDirectory() as folder:
            Path(folder, "model.c").write_text(self.source)
            subprocess.run([*command.split(), *self.flags], cwd=folder, check=True)
            frames = Path(folder, "model.su").read_text().splitlines()
        return sum(int(frame.split()[1]) for frame in frames)
