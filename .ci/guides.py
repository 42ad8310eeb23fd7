"""Follows each guide in a folder of its own, with the `ne0` that is on the path.

A block of C is saved under the name in its first line, and a block of shell is run. Each line of a
block of text must be in what the last shell block printed.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def follow(guide: Path) -> None:
    # Cargo finds the workspace from here too.
    folder, printed = ROOT / "target/guides" / guide.stem, ""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in ("crates", "datasets"):
        (folder / name).symlink_to(ROOT / name)
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", guide.read_text("utf-8"), re.DOTALL):
        if kind == "c":
            (folder / block.split()[1]).write_text(block, "utf-8")
        elif kind == "sh":
            command = ["bash", "-e", "-o", "pipefail", "-c", block]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            printed = done.stdout + done.stderr
            if done.returncode:
                sys.exit(f"{guide.name}: this failed:\n{block}{printed}")
        elif missing := [it for it in block.splitlines() if it != "…" and it not in printed]:
            sys.exit(f"{guide.name}: {missing[0]!r} is not in:\n{printed}")


if __name__ == "__main__":
    for page in sys.argv[1:]:
        follow(Path(page))
