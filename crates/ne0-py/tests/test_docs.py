"""Runs each section of the Python docs as the script that a reader would make of it."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ne0

DOCS = Path(__file__).parents[3] / "docs"
NAMES = ["python.md", "control.md", "signals.md"]
PAGE = "".join((DOCS / name).read_text(encoding="utf-8") for name in NAMES)
SCRIPTS = {
    section.splitlines()[0]: "\n".join(blocks)
    for section in re.split(r"^##+ ", PAGE, flags=re.MULTILINE)
    if (blocks := re.findall(r"```python\n(.*?)```", section, flags=re.DOTALL))
}


@pytest.mark.parametrize("heading", SCRIPTS)
def test_a_sections_examples_run(heading, tmp_path, request):
    if re.search("dask|distributed", SCRIPTS[heading]):
        request.getfixturevalue("loopback_only")
    (tmp_path / "example.py").write_text(SCRIPTS[heading], encoding="utf-8")
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True, timeout=600)


def test_the_packages_own_example():
    failed, attempted = doctest.testmod(ne0)
    assert (failed, attempted) == (0, 3)
