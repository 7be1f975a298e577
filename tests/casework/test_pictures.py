import io
from dataclasses import replace

import pytest
from PIL import Image
from pypdf import PdfReader

from engine.casework import decisions, importing, pictures, retention, transcription
from engine.casework.case import load_case
from engine.casework.report.build import case_report
from engine.casework.transcription import Worksheet
from engine.errors import InputError
from engine.readers import ReadOptions
from engine.readers.formats.screenshots import Picture
from engine.readers.formats.transcripts import TranscriptRow, read_rows
from engine.workspace.audit import access_log
from tests.mock_screenshots import group_chat, needs_ocr, recognised

pytestmark = pytest.mark.usefixtures("inline_jobs")

Image.effect_noise((60, 120), 80).save(_file := io.BytesIO(), "PNG")
PICTURE = Picture("shot.png", _file.getvalue())


def add_picture(keep=True):
    parsed = read_rows(
        [TranscriptRow(author="Jo", text="go away")], "typed", ReadOptions(), pictures=[PICTURE.source]
    )
    job_id = importing.start_import([replace(parsed, kept_pictures=(PICTURE.data,) * keep)], None)
    return importing.added_by(job_id)[0].case_ids[0]


def on_disk(folder):
    return any(PICTURE.data[200:260] in file.read_bytes() for file in folder.rglob("*") if file.is_file())


def kept(case_id):
    return list(map(pictures.load_picture, pictures.kept_pictures(load_case(case_id).sources)))


def test_a_picture_is_stored_only_if_the_worker_chooses(workspace_folder):
    assert (kept(add_picture(keep=False)), on_disk(workspace_folder)) == ([], False)
    assert (kept(add_picture()), on_disk(workspace_folder)) == ([PICTURE], True)


def test_a_kept_picture_is_backed_up_and_deleted_with_its_case(workspace_folder):
    case_id = add_picture()
    backup = retention.backup_bytes()
    retention.delete_cases([case_id], who="Kim")
    assert not on_disk(workspace_folder)
    retention.restore_file(io.BytesIO(backup), "backup", who="Kim")
    assert kept(case_id) == [PICTURE]


def test_a_picture_can_be_erased_alone_unless_its_case_is_on_hold(workspace_folder):
    case_id = add_picture()
    decisions.hold(case_id, True, who="Ana")
    with pytest.raises(InputError, match="on hold"):
        pictures.erase_picture(PICTURE.source.hash, who="Kim")
    decisions.hold(case_id, False, who="Ana")

    pictures.erase_picture(PICTURE.source.hash, who="Kim")

    assert (kept(case_id), on_disk(workspace_folder)) == ([], False)
    assert PICTURE.source.hash in [source.hash for source in load_case(case_id).sources]
    assert [(one.who, one.action) for one in access_log(case_id)] == [("Kim", "picture_removal")]


def test_pictures_go_only_into_a_full_report_that_asks_for_them():
    case_id = add_picture()
    assert case_report(case_id, "html", pictures=True).count(b"data:image/jpeg") == 1
    assert b"data:image" not in case_report(case_id, "html") + case_report(case_id, "html", pseudonymise=True)
    pages = PdfReader(io.BytesIO(case_report(case_id, "pdf", pictures=True))).pages
    assert [image.image.size for page in pages for image in page.images] == [(60, 120)]
    for hiding in ({"pseudonymise": True}, {"also_hide": ["Mia"]}):
        with pytest.raises(InputError, match="real names"):
            case_report(case_id, "html", pictures=True, **hiding)


@needs_ocr
def test_corrections_survive_adding_and_leaving_out_a_picture(monkeypatch):
    monkeypatch.setattr(transcription, "read_screenshot", lambda picture: recognised(picture.data))
    first, second = (Picture("shot.png", data) for data in group_chat())
    sheet = Worksheet()
    sheet.add(first, owner="Me", other="")
    one, _, three, *rest = sheet.rows
    sheet.parts[0].rows = [one, replace(three, text="please stop 😭"), *rest]
    sheet.append([TranscriptRow(author="Kit", text="typed")])
    start = ["who said you could come", "please stop 😭", "behind the gym at 3:15"]

    sheet.add(second, owner="Me", other="")
    assert [row.text for row in sheet.rows] == [*start, "or else", "i am telling someone", "typed"]
    sheet.remove(second)
    assert ([row.text for row in sheet.rows][:3], sheet.pictures) == (start, [first])
