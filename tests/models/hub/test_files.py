"""Fetching a classifier from a mock hub on loopback, and refusing code and pickles."""

import hashlib
import json
import shutil
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
import torch
from safetensors.torch import load_file

from engine.errors import ModelError
from engine.models.hub.classifier import load_network
from tests.models.tiny_encoders import library_logits, write_classifier, write_encoder

NAME = "lab/rude"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_classifier(tmp_path_factory.mktemp("classifier"), ["neutral", "toxic"])


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "classifier")


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    """Serves `folder`. Its `fault` is a status for every request, or the request in which it falls silent."""
    over = Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            file = folder / self.path.rpartition("/")[2]
            server.asked.append(file.name)
            if server.fault == "HEAD":
                return over.wait()
            content = file.read_bytes() if file.is_file() else b""
            self.send_response(server.fault if isinstance(server.fault, int) else 200 if content else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if self.command == "GET":
                stalls = server.fault == file.name
                self.wfile.write(content[: 100 if stalls else None])
                return stalls and over.wait()
            return None

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.fault, server.asked, url = None, [], f"http://127.0.0.1:{server.server_port}"
    settings = {
        "ENDPOINT": url,
        "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "cache"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_ETAG_TIMEOUT": 10,
    }
    for name, value in settings.items():
        monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
    Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    yield server
    over.set()
    server.shutdown()
    server.server_close()


def as_pickle(folder, name="pytorch_model.bin"):
    torch.save(load_file(folder / "model.safetensors"), folder / name)
    (folder / "model.safetensors").unlink()


def configure(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_a_classifier_is_downloaded_once_without_its_code_and_then_needs_no_hub(hub, folder):
    (folder / "modeling.py").write_text("raise SystemExit")
    (folder / "pytorch_model.bin").write_bytes(b"a pickle")
    probabilities, _ = load_network(NAME).classify(["你這個白痴"])
    assert probabilities == pytest.approx(library_logits(folder, ["你這個白痴"]).softmax(1).numpy(), abs=1e-5)
    assert "model.safetensors" in hub.asked and not {"modeling.py", "pytorch_model.bin"} & set(hub.asked)
    hub.asked.clear()
    assert load_network(NAME).labels == ("neutral", "toxic") and hub.asked == []


@pytest.mark.parametrize(
    ("status", "cause"), [(401, "refused it"), (403, "refused it"), (500, "failed or stalled")]
)
def test_a_refusal_is_one_sentence(hub, status, cause):
    hub.fault = status
    with pytest.raises(ModelError, match=f"{NAME} is no folder, .*{cause}"):
        load_network(NAME)


def test_a_hub_that_never_answers_is_given_up_even_if_its_client_would_wait(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", 10**9)
    monkeypatch.setattr("engine.models.hub.files._ANSWER_SECONDS", 0.2)
    hub.fault = "HEAD"
    with pytest.raises(ModelError, match=r"failed or stalled \(ReadTimeout\)"):
        load_network(NAME)


def test_weights_that_stall_half_way_are_given_up_and_fetched_whole_the_next_time(hub, monkeypatch):
    hub.fault = "model.safetensors"
    with monkeypatch.context() as hurried:
        hurried.setattr("huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT", 0.3)
        with pytest.raises(ModelError, match="failed or stalled"):
            load_network(NAME)
    hub.fault = None
    assert load_network(NAME).labels == ("neutral", "toxic")


def test_a_pickle_is_neither_downloaded_nor_loaded(hub, folder):
    as_pickle(folder)
    for name in (NAME, str(folder)):
        with pytest.raises(ModelError, match="a pickle, which can run code"):
            load_network(name)
    assert "pytorch_model.bin" not in hub.asked


def test_an_index_or_a_setting_cannot_lead_to_a_pickle(folder):
    as_pickle(folder, "shard.bin")
    (folder / "model.safetensors.index.json").write_text('{"weight_map": {"classifier.weight": "shard.bin"}}')
    with pytest.raises(ModelError, match="a pickle, which can run code"):
        load_network(str(folder))
    configure(folder, transformers_weights="shard.bin")
    with pytest.raises(ModelError, match="points to weights elsewhere"):
        load_network(str(folder))


def test_a_model_s_own_code_is_never_run(folder, tmp_path):
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Network"}
    configure(folder, model_type="own", auto_map=classes)
    with pytest.raises(ModelError, match="needs code of its own"):
        load_network(str(folder))
    assert not (tmp_path / "ran").exists()


def test_an_encoder_without_a_trained_head_is_refused(tmp_path):
    write_encoder(tmp_path, "bert")
    with pytest.raises(ModelError, match="is no sequence classifier"):
        load_network(str(tmp_path))
    configure(tmp_path, id2label={0: "clean", 1: "toxic"})
    with pytest.raises(ModelError, match="its weights lack classifier"):
        load_network(str(tmp_path))
