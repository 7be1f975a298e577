import pytest

from engine.export.latex import to_latex


def test_a_table_has_booktabs_rules_and_no_cell_becomes_a_command():
    rows = [["[a_b] \\input{x}\n100% & $5", "-0.5 ± 0.1", 1200], ["*", "–", 3]]
    lines = to_latex(["Model", "F1", "#"], rows, caption="A~B", notes=["x^2"]).splitlines()
    assert lines[6:14] == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"Model & F1 & \# \\",
        r"\midrule",
        r"{[}a\_b] \textbackslash{}input\{x\} 100\% \& \$5 & $-$0.5 $\pm$ 0.1 & 1,200 \\",
        r"{*} & -- & 3 \\",
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    assert lines[4] == r"\caption{A\textasciitilde{}B}" and r"x\textasciicircum{}2" in lines[14]


def test_quotes_and_hyphens_stay_as_they_were_typed():
    table = to_latex(["Label"], [['"a" b--c !` α ≥ 3–4']], caption="")
    assert r'\texttt{"}a\texttt{"} b-\kern0pt-c !\textasciigrave{} $\alpha$ $\geq$ 3--4 \\' in table


@pytest.mark.parametrize(
    ("label", "xelatex", "cjk"),
    [("café ± 1", False, False), ("xúc phạm", True, False), ("霸凌", True, True), ("いじめ", True, True)],
)
def test_a_table_says_what_its_letters_need_and_loses_none_silently(label, xelatex, cjk):
    table = to_latex(["Label"], [[label]], caption="")
    assert ("XeLaTeX" in table) == (r"\tracinglostchars=3" in table) == xelatex
    assert (r"% \usepackage{xeCJK}" in table) == (r"% \setCJKmainfont" in table) == cjk


def test_a_long_table_continues_instead_of_running_off_the_page():
    tables = to_latex(["Slice"], [[f"row{at}"] for at in range(80)], caption="F1").split(r"\begin{table}")[1:]
    assert [one.count("\nrow") for one in tables] == [35, 35, 10]
    assert r"\caption{F1 (continued)}" in tables[1]
