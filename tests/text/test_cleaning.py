import pytest

from engine.text import clean
from engine.text.contact import find_contact_details


@pytest.mark.parametrize(
    "fancy", ["ʏᴏᴜ ꜰʀᴇᴀᴋ", "ʏᴏᴜ ғʀᴇᴀᴋ", "🆈🅾🆄 🅵🆁🅴🅰🅺", "🅨🅞🅤 🅕🅡🅔🅐🅚", "𝔂𝓸𝓾 𝕗𝕣𝕖𝕒𝕜", "y̶o̶u̶ f̲r̲e̲a̲k̲"]
)
def test_fancy_letters_fold_to_plain_ones(fancy):
    assert clean(fancy, "en").text == "you freak"


def test_a_poll_is_read_without_the_apps_words():
    poll = "POLL:\nIs Odell a freak?\nOPTION: Yes (7 votes)\nOPTION: Obviously (1 vote)"
    cleaned = clean(poll, "en")
    assert cleaned.text == "is odell a freak?\nyes\nobviously"
    assert poll[slice(*cleaned.original(3, 8))] == "Odell"


def test_someone_who_types_the_word_poll_keeps_it():
    assert clean("poll: pizza won (7 votes)", "en").text == "poll: pizza won (7 votes)"


def test_a_mention_in_digits_is_no_phone_number_to_a_model_but_is_still_hidden_in_reports():
    mention = "@447700900461 are you coming?"
    assert clean(mention, "en").text == "@ are you coming?"
    assert find_contact_details(clean("ring her on +447700900461", "en").text)
    assert find_contact_details("@+447700900461 are you coming?")
