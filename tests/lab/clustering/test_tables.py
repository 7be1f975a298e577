import io

import numpy as np
import openpyxl
import pytest

from engine.errors import InputError
from engine.lab.clustering.table import mixed_table, read_raw_table

CLEAN = "income,town,code\n1250.5,Huế,1\n-3.25,台北,2\n,Huế,1\n"


def read(text, *, header=None, **options):
    data = text.encode() if isinstance(text, str) else text
    table, notes = mixed_table(read_raw_table(data, "t.csv", header=header), **options)
    return table, "\n".join(map(str, notes))


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in (["income", "town", "code"], [1250.5, "Huế", 1], [-3.25, "台北", 2], [None, "Huế", 1]):
        sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


SAVED = {
    "clean": CLEAN,
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "workbook": workbook(),
    "decimal commas": "income;town;code\n1.250,5;Huế;1\n-3,25;台北;2\n;Huế;1\n",
    "formatted": 'income,town,code\n"$1,250.50",Huế,1\n(3.25),台北,2\n-,Huế,1\n',
    "typed": " income , town , code\n１２５０.５ , HUẾ , 1.0\n−3.25, 台北, 2\nN/A, huế , 1\n",
    "title and total": "Survey of 2024,,\n,,\n" + CLEAN + ",,\nTotal,,4\n",
    "index column": ",income,town,code\n0,1250.5,Huế,1\n1,-3.25,台北,2\n2,,Huế,1\n",
    "repeated headings": CLEAN.replace("\n-3", "\n\nincome,town,code\n-3"),
    "spaces": "income town code\n1250.5  Huế 1\n-3.25 台北 2\n? Huế 1\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(form):
    table, _ = read(SAVED[form], categorical=["Code"])
    np.testing.assert_array_equal(table.frame.income, [1250.5, -3.25, np.nan])
    assert table.frame.drop(columns="income").to_dict("list") == {
        "town": ["huế", "台北", "huế"],
        "code": list("121"),
    }
    assert table.categorical == ["town", "code"]


def test_whatever_is_decided_unasked_is_told():
    table, notes = read("id,name,town,age\n1,An,a,9\n2,Bo,a,30\n3,Cy,b,11\nNA,NA,NA,NA\n")
    assert list(table.frame) == ["id", "town", "age"]
    for told in ("id only counts the rows", "name is left out", "town holds words", "no value"):
        assert told in notes


def test_an_ambiguous_mark_is_asked_about_and_then_obeyed():
    text = "a;b\n1.234;1\n2.500;5\n"
    with pytest.raises(InputError, match=r"t\.csv has 1\.234 in row 2.*--decimal"):
        read(text)
    assert read(text, decimal=",")[0].frame.a.tolist() == [1234, 2500]
    assert read(text, decimal=".")[0].frame.a.tolist() == [1.234, 2.5]


def test_a_first_row_of_numbers_is_asked_about_unless_it_counts_the_columns():
    with pytest.raises(InputError, match="--no-header"):
        read("5,7\n6,9\n")
    assert read("5,7\n6,9\n", header=False)[0].frame.to_dict("list") == {"1": [5, 6], "2": [7, 9]}
    assert read("5,7\n6,9\n", header=True)[0].frame.to_dict("list") == {"5": [6], "7": [9]}
    assert read("0,1\n0,1\n6,9\n")[0].frame.to_dict("list") == {"0": [0, 6], "1": [1, 9]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,A\n1,2\n", "two columns called a"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "more cells in row 4"),
        ("a,b\n1,2\n12 kg,4\n", "“12 kg” in row 3 of a"),
        ("a,b\n1,2\n1e999,4\n", "“1e999” in row 3 of a"),
        ("a,b\nNA,?\n", "no column of numbers or categories"),
        ('{"id": "t1", "messages": []}', "not a table"),
        ("a\n" + "".join(f"x{n // 2}\n" for n in range(2002)), "1,000 categories in a"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_table_is_refused_with_its_name_and_the_cause(text, cause):
    with pytest.raises(InputError, match=rf"^t\.csv .*{cause}"):
        read(text)
