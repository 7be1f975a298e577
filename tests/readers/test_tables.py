import pytest

from engine.readers.tables import delimited_sheet, find_headings


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("a,b,c\n1,2,3\n4,5,6", 0),
        ("Survey\nMarch,2024\na,b,c\n1,2,3\n4,5,6", 2),
        (",a,b\n0,x,y\n1,x,z", 0),
        (",,,,Survey,\n,,,,a,b\n,,,,1,2\n,,,,3,4", 1),
    ],
    ids=["at the top", "below a title", "with an unnamed index", "away from the left edge"],
)
def test_unknown_headings_are_the_first_row_as_wide_as_the_table(text, position):
    assert find_headings(delimited_sheet(text)) == position


def test_known_headings_are_the_first_row_that_scores_highest():
    sheet = delimited_sheet("x,y\nwho,y\nwho,what\nwho,what\n1,2")
    assert find_headings(sheet, lambda cells: len({"who", "what"} & set(cells))) == 2
    assert find_headings(sheet, lambda cells: 0) == 0
