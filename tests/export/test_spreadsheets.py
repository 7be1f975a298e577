import csv
from datetime import datetime
from io import BytesIO, StringIO

import pytest
from openpyxl import load_workbook

from engine.export.spreadsheets import to_csv, to_xlsx

FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1"]


@pytest.mark.parametrize("text", [*FORMULAS, "{=1+1}", "007", "3/4", "http://example.com", "噁心 ệ 🐷"])
def test_text_stays_the_same_text_in_a_workbook(text):
    cell = load_workbook(BytesIO(to_xlsx(["Title"], [[text]]))).active["A2"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (text, "s", None)


def test_numbers_and_times_keep_their_types_in_a_workbook():
    row = (3, 0.5, datetime(2024, 3, 9, 21, 5), None)
    assert list(load_workbook(BytesIO(to_xlsx(list("abcd"), [row]))).active.values) == [tuple("abcd"), row]


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("text", [*FORMULAS, "a;=1", "a\n=1", 'a;"=1'])
def test_no_csv_cell_starts_a_formula_whichever_separator_excel_expects(text, delimiter):
    content = to_csv(["Case", "Title"], [["c1", text]]).decode("utf-8-sig")
    cells = [cell for row in csv.reader(StringIO(content), delimiter=delimiter) for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in cells)


def test_a_csv_file_says_that_it_is_utf8_and_leaves_ordinary_text_alone():
    content = to_csv(["Title", "Seen"], [['噁心, "a-b"', datetime(2024, 3, 9, 21, 5)]])
    assert content == '\ufeffTitle,Seen\r\n"噁心, ""a-b""",2024-03-09 21:05\r\n'.encode()
