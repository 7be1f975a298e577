from urllib.parse import parse_qsl

from engine.workspace import jobs, models
from tests.cases import thread_file
from tests.tiny_models import separable_threads


def widget(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def upload(app, content, name="graded.jsonl"):
    app.file_uploader[0].set_value((name, content, "text/plain")).run()
    assert not app.exception


def test_a_model_is_trained_kept_over_a_reload_and_compared_on_the_part_it_spared(
    open_page, shown, inline_jobs
):
    content = thread_file(*separable_threads(40))
    app = open_page("train")
    upload(app, content)
    assert "no example of slight, medium" in shown(app)
    widget(app.selectbox, "Model").select("svm").run()
    widget(app.button, "Train").click().run()
    assert "It is saved as svm-1" in shown(open_page("train"))

    app = open_page("compare")
    upload(app, content)
    assert widget(app.multiselect, "Trained models").value == ["hsan-encoder", "svm-1"]
    widget(app.multiselect, "Trained models").set_value(["svm-1"])
    widget(app.multiselect, "Models to train now, on the same split").set_value(["majority"]).run()
    widget(app.button, "Compare").click().run()
    assert not app.exception
    assert "8 threads: the test part of graded.jsonl" in shown(app)
    assert "majority (quick) never predicts" in shown(app)

    widget(open_page("train").button, "Remove it for good").click().run()
    assert models.own_models() == {}


def test_the_link_from_train_carries_over_the_file_the_model_and_the_seed(open_page, shown, inline_jobs):
    app = open_page("train")
    upload(app, thread_file(*separable_threads(20)))
    widget(app.selectbox, "Model").select("majority")
    widget(app.number_input, "Seed").set_value(7)
    widget(app.button, "Train").click().run()
    query = dict(parse_qsl(app.get("page_link")[0].proto.query_string))
    app = open_page("compare", **query)
    assert "graded.jsonl, read just as it was for training" in shown(app)
    assert widget(app.multiselect, "Trained models").value == ["hsan-encoder", "majority-1"]
    widget(app.multiselect, "Trained models").set_value(["majority-1"])
    widget(app.button, "Compare").click().run()
    assert "4 threads: the test part of graded.jsonl. Seed 7" in shown(app)


def test_predictions_are_mapped_on_the_page_and_no_control_resets_another(open_page, shown, inline_jobs):
    app = open_page("compare")
    upload(app, b"id,remark,abusive,year\n1,hi,0,7\n2,idiot,1,8\n", "rows.csv")
    assert "choose one (“Message text”)" in shown(app) and "--" not in shown(app)
    widget(app.selectbox, "Message text").select("remark").run()
    app.file_uploader[1].set_value(("mine.csv", b"id,prediction\n1,a\n2,b\n", "text/csv"))
    widget(app.multiselect, "Slice by").select("year")
    widget(app.multiselect, "Trained models").set_value([]).run()
    for kind in ("A public set", "A labelled file"):
        app.pills(key="lab-kind").set_value(kind).run()
    assert "In use: rows.csv" in shown(app) and "In use: mine.csv" in shown(app)
    widget(app.button, "Compare").click().run()
    assert "(“What its labels mean”, under “Your own system”)" in shown(app)
    widget(app.selectbox, "The meaning of label 2").select("abuse")
    widget(app.button, "Compare").click().run()
    assert "From mine.csv, we read b as abuse." in shown(app) and "year: 8" in shown(app)
    assert {"SVG", "PDF", "LaTeX"} <= {button.label for button in app.get("download_button")}


def test_bad_data_and_bad_settings_are_refused_before_any_job_starts(open_page, shown):
    app = open_page("train")
    upload(app, thread_file(*separable_threads()[::2]))
    widget(app.button, "Train").click().run()
    assert "needs two severities" in shown(app)
    upload(app, "text,rude,sad\n你好,0,0\n白痴,1,0\n".encode(), "rows.csv")
    assert widget(app.multiselect, "Label columns").value == ["rude", "sad"]
    widget(app.text_input, "`epochs`").set_value("many")
    widget(app.button, "Train").click().run()
    assert "epochs can't be many" in shown(app)
    assert jobs.list_jobs("train") == []


def test_a_fresh_install_can_train_on_the_example(open_page, shown, inline_jobs):
    app = open_page("train")
    assert "Choose data to begin" in shown(app)
    app.pills(key="lab-kind").set_value("An example").run()
    widget(app.selectbox, "Model").select("textcnn").run()
    assert "only the first 100 sentences" in shown(app)
    assert widget(app.text_input, "`words`").help == "Words read of each sentence"
    widget(app.selectbox, "Model").select("svm").run()
    widget(app.button, "Train").click().run()
    card = models.own_models()["svm-1"]
    assert (card.outputs, card.languages) == (("abuse",), ("en", "ja", "vi", "zh"))


def test_a_fresh_install_shows_the_leaderboard_with_the_paper_s_figures_set_apart(open_page, shown):
    app = open_page("compare")
    text = shown(app)
    assert "hsan-paper" in text and "not a like-for-like result" in text
    assert "longformer is not measured. Its pretrained encoder wasn't available" in text
    ours, papers = (chart.proto.spec for chart in app.get("vega_lite_chart"))
    assert "majority" in ours and "longformer" not in ours
    assert "longformer" in papers and "majority" not in papers


def test_an_upload_gets_a_receipt_and_a_few_groups_are_not_taken_for_threads(open_page, shown):
    app = open_page("train")
    upload(app, b'{"id": "cut", "mess\n' + thread_file(*separable_threads()))
    assert "Broken records skipped: 1 (line or record 1)" in shown(app)
    upload(app, b"text,abusive,group\nhi,0,A\nidiot,1,B\n", "rows.csv")
    chooser = widget(app.selectbox, "Thread or case")
    assert chooser.options[chooser.index] == "No thread column"


def test_the_model_the_preset_and_the_seed_outlast_a_change_of_data(open_page):
    app = open_page("train")
    upload(app, thread_file(*separable_threads()))
    widget(app.segmented_control, "Preset").set_value("full")
    widget(app.number_input, "Seed").set_value(7)
    widget(app.selectbox, "Model").select("textcnn").run()
    for kind in ("The rated cases", "An example"):
        app.pills(key="lab-kind").set_value(kind).run()
    kept = ((app.selectbox, "Model"), (app.segmented_control, "Preset"), (app.number_input, "Seed"))
    assert [widget(*one).value for one in kept] == ["textcnn", "full", 7]
