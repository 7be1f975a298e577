from engine.export.latex import to_latex


def test_a_table_has_booktabs_rules_and_no_cell_becomes_a_command():
    rows = [["[a_b] \\input{x}\n100% & $5", "-0.5 ± 0.1", 1200], ["*", "–", 3]]
    lines = to_latex(["Model", "F1", "#"], rows, caption="A~B", notes=["x^2"]).splitlines()
    assert lines[5:13] == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"Model & F1 & \# \\",
        r"\midrule",
        r"{[}a\_b] \textbackslash{}input\{x\} 100\% \& \$5 & $-$0.5 $\pm$ 0.1 & 1,200 \\",
        r"{*} & -- & 3 \\",
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    assert lines[3] == r"\caption{A\textasciitilde{}B}" and r"x\textasciicircum{}2" in lines[13]
