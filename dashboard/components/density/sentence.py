"""One sentence under every preprocessing."""

from pathlib import Path

import streamlit as st

from dashboard.components.text import as_html, show_text
from engine.density.preprocessing import PREPROCESSINGS
from engine.errors import InputError
from engine.services.density import preprocessed

LANGUAGES = {"ja": "Japanese", "zh": "Chinese", "en": "English", "vi": "Vietnamese"}

_LONGEST = 500
_EXAMPLES = {
    "ja": "山田さんは昨日も東京の学校に来なかったね。",
    "zh": "張偉昨天又沒有來台北上課。",
    "en": "Sam didn't come to school again yesterday.",
    "vi": "Hôm qua Lan lại không đến trường.",
}


@st.fragment
def show_sentence() -> None:
    st.subheader("One sentence, every way", anchor=False)
    left, right = st.columns([1, 4])
    language = left.selectbox(
        "Language", LANGUAGES, format_func=LANGUAGES.__getitem__, key="sentence-language"
    )
    text = right.text_input("Sentence", _EXAMPLES[language], max_chars=_LONGEST, key=f"sentence-{language}")
    try:
        with st.spinner("Parsing…"):
            found = preprocessed(text, language)
    except InputError as error:
        show_text(str(error), "info")
        return
    st.html(Path(__file__).with_name("styles.css"))
    rows = "".join(_row(name, elements) for name, elements in found.items())
    st.html(f'<table class="up-elements" lang="{language}">{rows}</table>')
    if len(found) < len(PREPROCESSINGS):
        st.caption(f"This is all that the {LANGUAGES[language]} pipeline supports. Japanese has all eleven.")


def _row(name: str, elements: list[str]) -> str:
    cells = "".join(f"<span>{as_html(element)}</span>" for element in elements)
    return f'<tr><th scope="row">{name}</th><td>{PREPROCESSINGS[name].meaning}</td><td>{cells}</td></tr>'
