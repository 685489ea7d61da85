"""RapidOCR with PP-OCRv6 small, on one thread and in a process of its own: rapid.py ENGINE.

For each line of JSON on standard input it prints one in the shape of cnocrd's reply.
"""

import base64
import contextlib
import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MODELS = Path(sysconfig.get_path("purelib")) / "rapidocr/models"
RECOGNISER = "PP-OCRv6_rec_small"
FILES = {"Det": "PP-OCRv6_det_small", "Cls": "ch_ppocr_mobile_v2.0_cls_mobile", "Rec": RECOGNISER}
# rapidocrlite's package is also called rapidocr, so bench/run installs it apart.
LITE_PACKAGE = Path(sys.prefix) / "rapidocrlite"
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PPOCR_BENCH_THREADS": "1"}


class Peer:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def ask(self, image: bytes, options: dict[str, Any]) -> dict[str, Any]:
        """With layout=line, only the recogniser runs. It has no use for other options."""
        assert self.process.stdin and self.process.stdout
        request = [base64.b64encode(image).decode(), options.get("layout") != "line"]
        print(json.dumps(request), file=self.process.stdin, flush=True)
        if not (reply := self.process.stdout.readline()):
            raise RuntimeError(f"{self.process.args!r} has ended")
        return dict(json.loads(reply))


def write_dictionary(path: str) -> None:
    """rapidocrlite wants as a file what RapidOCR takes from the model."""
    import onnxruntime

    model = onnxruntime.InferenceSession(MODELS / f"{RECOGNISER}.onnx")
    Path(path).write_text(model.get_modelmeta().custom_metadata_map["character"], "utf-8")


@contextlib.contextmanager
def rapidocr(engine: str = "onnxruntime") -> Iterator[Peer]:
    """Or openvino, or rapidocrlite, which may have -fast after it; or faster-paddle."""
    with tempfile.NamedTemporaryFile(suffix=".txt") as dictionary:
        if engine.startswith("rapidocrlite"):
            write_dictionary(dictionary.name)
        command, pipe = [sys.executable, __file__, engine, dictionary.name], subprocess.PIPE
        environment = os.environ | ONE_THREAD
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, text=True, env=environment
        ) as child:
            yield Peer(child)


def load(engine: str, dictionary: str) -> Any:
    # With every path given, nothing is downloaded, and rapidocrlite's own weights stay unused.
    settings: dict[str, Any] = {
        f"{part}.model_path": str(MODELS / f"{name}.onnx") for part, name in FILES.items()
    }
    settings["Global.log_level"] = "error"
    settings["EngineConfig.onnxruntime.intra_op_num_threads"] = 1
    settings["EngineConfig.onnxruntime.inter_op_num_threads"] = 1
    settings["EngineConfig.openvino.inference_num_threads"] = 1
    if engine.startswith("rapidocrlite"):
        sys.path.insert(0, str(LITE_PACKAGE))
        settings |= {"Rec.rec_keys_path": dictionary, "Rec.fast_mode": engine.endswith("-fast")}
    else:
        import cv2

        cv2.setNumThreads(1)
    from rapidocr import EngineType, RapidOCR

    if engine == "openvino":
        settings |= {f"{part}.engine_type": EngineType.OPENVINO for part in FILES}
    return RapidOCR(params=settings)


def serve_faster_paddle() -> None:
    """Another program, with PP-OCRv6 tiny. It always looks for the text."""
    from faster_paddle import OcrEngine

    engine = OcrEngine(model_size="tiny", threads=1)
    for request in sys.stdin:
        output = engine.ocr(base64.b64decode(json.loads(request)[0]))
        results = []
        for run in output["bounds"].values():
            (x1, y1), (x2, y2) = run["topLeftCoord"], run["bottomRightCoord"]
            corners = [[x1, y1], [x2, y1], [x2, y2], [x1, y2]]
            results.append({"position": corners, "text": run["text"]})
        print(json.dumps({"text": output["text"], "score": None, "results": results}), flush=True)


def main() -> None:
    if sys.argv[1] == "faster-paddle":
        serve_faster_paddle()
        return
    reader = load(*sys.argv[1:])
    for request in sys.stdin:
        image, detects = json.loads(request)
        output = reader(base64.b64decode(image), use_det=detects, use_cls=detects)
        texts = getattr(output, "txts", None) or []
        boxes = output.boxes.tolist() if detects and texts else []
        reply = {
            "text": "\n".join(texts),
            "score": float(min(output.scores)) if texts else None,
            "results": [{"position": box, "text": texts[i]} for i, box in enumerate(boxes)],
        }
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
