import json
import subprocess
import sys
import zipfile
from pathlib import Path

import engine
from engine.assets import ASSETS
from tests.builders import make_thread
from tests.cases import thread_file

CHECKOUT = Path(__file__).parents[1]

FROM_THE_WHEEL = """
import json, socket, sys
sys.path.insert(0, sys.argv[1])
socket.socket.connect = None
import engine
(result,) = engine.score([engine.Thread(id="t", messages=(engine.Message(id="m", text="你這個噁心的白痴"),))])
print(json.dumps([engine.__file__, result.messages[0].flagged]))
"""


def test_the_wheel_carries_its_weights_and_settings_and_scores_from_another_folder(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    assert (site / "dashboard/.streamlit/config.toml").is_file()
    assert (site / "engine/_assets/demo/threads.jsonl").is_file()
    run = subprocess.run(
        [sys.executable, "-c", FROM_THE_WHEEL, site], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == [str(site / "engine/__init__.py"), True]


def test_the_bundled_weights_stay_within_60_mb():
    assert sum(file.stat().st_size for file in (ASSETS / "models").rglob("*")) < 60e6


def test_the_public_functions_read_and_score_a_file(tmp_path):
    (tmp_path / "chat.jsonl").write_bytes(thread_file(make_thread("謝謝你", "你這個噁心的白痴")))
    (result,) = engine.score(engine.read(tmp_path / "chat.jsonl"))
    assert [message.flagged for message in result.messages] == [False, True]
