"""scripts/fetch-models against a mirror on loopback, with ids from git itself."""

import http.server
import subprocess
import threading

import pytest
from conftest import ROOT

FILES = {
    f"{name}/{file}": f"{file} of {name}\0".encode() * 500
    for name in ("jp", "tw")
    for file in ("label_cn.txt", "model.onnx")
}


class Mirror(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.lstrip("/")
        self.server.asked.append(path)
        if path not in self.server.files:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", len(FILES.get(path, b"")))
        self.end_headers()
        self.wfile.write(self.server.files[path])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror():
    with http.server.HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.asked = dict(FILES), []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(mirror, tmp_path):
    ids = tmp_path / "ids.txt"
    with ids.open("w") as out:
        for path, content in FILES.items():
            blob = subprocess.check_output(["git", "hash-object", "--stdin"], input=content)
            print(blob.decode().strip(), path, file=out)

    def run(*arguments, status=0, own_ids=True):
        command = [ROOT / "scripts/fetch-models", f"--from=http://127.0.0.1:{mirror.server_port}"]
        command += ["--to", tmp_path / "my models", *(["--ids", ids] if own_ids else [])]
        done = subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=60)
        assert done.returncode == status, done.stderr
        return done.stderr

    return run


def content(tmp_path):
    folder = tmp_path / "my models"
    assert not list(folder.glob(".*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.glob("*/*")}


def test_downloads_once_and_mends(fetch, mirror, tmp_path):
    said = fetch()
    assert "GPL" in said
    assert "100.0%" in said
    assert content(tmp_path) == FILES
    (tmp_path / "my models/tw/model.onnx").write_text("damaged")
    mirror.asked.clear()
    assert "jp is up to date" in fetch()
    assert mirror.asked == ["tw/label_cn.txt", "tw/model.onnx"]
    assert content(tmp_path) == FILES


@pytest.mark.parametrize(
    "served",
    [None, FILES["tw/model.onnx"][:99], FILES["tw/model.onnx"].upper()],
    ids=["missing", "cut", "changed"],
)
def test_leaves_nothing_of_a_failed_model(fetch, mirror, tmp_path, served):
    del mirror.files["tw/model.onnx"]
    mirror.files |= {"tw/model.onnx": served} if served else {}
    assert "tw/model.onnx" in fetch(status=1).splitlines()[-1]
    assert content(tmp_path) == {path: data for path, data in FILES.items() if path[:2] == "jp"}
    assert not (tmp_path / "my models/tw").exists()


def test_only_the_models_named(fetch, tmp_path):
    assert "unknown model 'en'" in fetch("en", status=2)
    fetch("tw")
    assert sorted(content(tmp_path)) == ["tw/label_cn.txt", "tw/model.onnx"]


def test_built_in_ids_refuse_other_files(fetch, tmp_path):
    assert "discarded" in fetch("jp", status=1, own_ids=False)
    assert content(tmp_path) == {}


def test_built_in_ids_take_upstreams_files(fetch, mirror, shared, tmp_path, monkeypatch):
    real = {
        f"azur_lane/{file}": (shared / "upstream/models/azur_lane" / file).read_bytes()
        for file in ("label_cn.txt", "model.onnx")
    }
    for path, data in real.items():
        monkeypatch.setitem(FILES, path, data)
    mirror.files = real
    fetch("azur_lane", own_ids=False)
    assert content(tmp_path) == real
