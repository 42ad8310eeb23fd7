"""Has LibreOffice evaluate each formula of `cases.json` beside its rows, and prints the cells.

It does so in a workbook that counts days from 1900, and in one that counts from 1904. In a row,
`{"days": 1.5}` is a date since 1970, and null an empty cell.
"""

import json
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

from openpyxl import Workbook, load_workbook
from openpyxl.formula.translate import Translator
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

EPOCHS = {"1900.xlsx": CALENDAR_WINDOWS_1900, "1904.xlsx": CALENDAR_MAC_1904}
cases = json.loads(Path("cases.json").read_text("utf-8"))

for name, epoch in EPOCHS.items():
    book = Workbook()
    book.epoch = epoch
    for formulas, rows in cases:
        sheet = book.create_sheet()
        sheet.append(["header"])
        pasted = [Translator(it, "Z2") for it in formulas.rstrip("\n").split("\t")]
        for line, row in enumerate(rows, 2):
            cells = [
                datetime(1970, 1, 1) + timedelta(**it) if isinstance(it, dict) else it for it in row
            ]
            sheet.append(cells + [it.translate_formula(f"Z{line}") for it in pasted])
    book.save(name)

profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", *EPOCHS]
subprocess.run(convert, check=True, capture_output=True)


def results(name):
    sheets = load_workbook(Path("done", name), data_only=True).worksheets[1:]
    return [
        list(sheet.iter_rows(min_row=2, min_col=len(rows[0]) + 1, values_only=True))
        for sheet, (_, rows) in zip(sheets, cases, strict=True)
    ]


print(json.dumps([results(name) for name in EPOCHS]))
