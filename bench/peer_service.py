"""cnocrd's job done the usual way, with OpenCV and ONNX Runtime: peer_service.py MODELS PORT."""

import functools
import itertools
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import cv2
import numpy as np
from folders import classes_of, network_of, recognisers
from peers import with_onnxruntime

load_once = functools.cache(with_onnxruntime)


class Model:
    def __init__(self, folder: Path) -> None:
        self.network = load_once(network_of(folder))
        self.labels = classes_of(folder)

    def read(self, image: bytes) -> str:
        grey = cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_GRAYSCALE)
        assert grey is not None
        line = cv2.resize(grey, (round(32 / grey.shape[0] * grey.shape[1]), 32))
        frames = self.network(line[None, None].astype(np.float32) / np.float32(255))
        best = np.where(frames.max(axis=1) > 0.5, frames.argmax(axis=1), 0)
        return "".join(self.labels[index] for index, _ in itertools.groupby(best))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # one write for each reply
    disable_nagle_algorithm = True
    models: dict[str, Model]

    def answer(self, reply: dict[str, str]) -> None:
        body = json.dumps(reply).encode()
        self.send_response_only(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        self.answer({"status": "ready"})

    def do_POST(self) -> None:
        model = self.models[parse_qs(urlsplit(self.path).query)["model"][0]]
        self.answer({"text": model.read(self.rfile.read(int(self.headers["Content-Length"])))})


if __name__ == "__main__":
    cv2.setNumThreads(1)
    Handler.models = {folder.name: Model(folder) for folder in recognisers(Path(sys.argv[1]))}
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler).serve_forever()
