from playwright.sync_api import expect


def test_a_table_has_no_export_of_its_own_which_would_go_unlogged_and_keep_formulas(page, server):
    page.goto(f"{server.url}/add")
    page.get_by_role("tab", name="Pasted text").click()
    page.get_by_role("textbox", name="Pasted text").fill("Mei: =1+1\nJo: what\nMei: nothing")
    page.get_by_role("button", name="Put the text in the table").click()
    expect(page.get_by_role("button", name="Add to the inbox")).to_be_visible()
    table = page.get_by_test_id("stDataFrame")
    table.hover()
    expect(table.get_by_role("button", name="Search")).to_be_visible()
    assert table.get_by_role("button", name="Download as CSV").count() == 0
