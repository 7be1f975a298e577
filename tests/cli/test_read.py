from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "readers" / "samples"


def test_threads_go_to_stdout_and_the_receipt_to_stderr_and_nothing_is_stored(upstander, workspace_folder):
    result = upstander("read", SAMPLES / "sheet_big5.csv")
    assert [record["id"] for record in result.records] == ["個案A", "個案B"]
    assert "Threads: 2 · Messages: 4 · People: 3" in result.err
    assert not workspace_folder.exists()


def test_what_it_prints_it_prints_again_unchanged(upstander, tmp_path):
    first = upstander("read", SAMPLES / "telegram_result.json", "--source")
    (tmp_path / "again").write_text(first.out, encoding="utf-8")
    assert first.records[0]["source"]["reader"] == "telegram"
    assert upstander("read", tmp_path / "again").out == first.out


def test_a_bad_file_exits_2_with_one_sentence_and_the_others_still_load(upstander, tmp_path):
    missing = tmp_path / "missing.csv"
    assert upstander("read", missing).err == f"{missing} does not exist.\n"
    result = upstander("read", missing, tmp_path, SAMPLES / "line_en.txt")
    assert (result.code, len(result.out.splitlines())) == (2, 1)


def test_a_post_joins_its_comments_from_another_file(upstander):
    result = upstander("read", SAMPLES / "weibo_crawler_comments.csv", SAMPLES / "weibo_crawler_posts.csv")
    assert [len(record["messages"]) for record in result.records] == [3, 1]
    assert result.records[0]["messages"][0]["text"] == "第一次唱歌，请多包涵"


def test_mapped_columns_are_remembered_for_the_same_headings(upstander, tmp_path):
    (tmp_path / "march").write_text("Pupil,Remark\nJo,go away\n")
    (tmp_path / "april").write_text("April's log\nPupil,Remark\nMei,stop\n")
    assert "--column text=" in upstander("read", tmp_path / "april").err
    upstander("read", tmp_path / "march", "--column", "text=Remark", "--column", "author=Pupil")
    [message] = upstander("read", tmp_path / "april").records[0]["messages"]
    assert (message["author"], message["text"]) == ("Mei", "stop")


def test_a_longer_export_adds_only_its_new_lines_to_the_same_case(upstander, tmp_path):
    chat = (SAMPLES / "line_en.txt").read_text(encoding="utf-8")
    (tmp_path / "longer").write_text(chat + "08:05\tPip Sparrow\tI told a teacher\n", encoding="utf-8")
    upstander("add", SAMPLES / "line_en.txt")
    [before] = upstander("inbox", "--json").records
    upstander("decide", before["id"], "--status", "escalated", "--reason", "told the head")
    upstander("add", tmp_path / "longer")
    [after] = upstander("inbox", "--json").records
    assert (after["id"], after["message_count"], after["status"]) == (before["id"], 4, "escalated")
