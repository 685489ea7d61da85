"""ALAS's OCR server protocol, spoken by the zerorpc client that ALAS uses."""

import itertools
import json
import os
import pickle
import signal
import urllib.request

import cv2
import gevent
import msgpack
import numpy as np
import onnxruntime
import pytest
import zerorpc
import zmq
from conftest import ROOT, free_port
from PIL import Image

DIGITS = np.array(Image.open(ROOT / "samples/digits.png").convert("L"))
WHITE = np.full((1, 1), 255, np.uint8)


def dumps_as_numpy_1_16(array):
    """ALAS's numpy has no build for this Python. It differs in a module's name and two opcodes."""
    data = array.dumps().replace(b"numpy._core.multiarray", b"numpy.core.multiarray", 1)
    assert b"\x89\x88\x87" in data
    return data.replace(b"\x89\x88\x87", b"K\x00K\x01\x87", 1)


def as_rgb(array):
    return np.stack([array] * 3, 2)


WAYS = [
    lambda array, steps=steps: steps[0](steps[1](steps[2](array)))
    for steps in itertools.product(
        (np.ndarray.dumps, dumps_as_numpy_1_16),
        (np.ascontiguousarray, np.asfortranarray),
        (np.asarray, as_rgb),
    )
]


class Server:
    def __init__(self, serve, *options):
        self.endpoint = f"tcp://127.0.0.1:{free_port()}"
        self.daemon = serve("--zerorpc", self.endpoint, *options)

    def client(self):
        return zerorpc.Client(self.endpoint, timeout=60, heartbeat=None)

    def dealer(self):
        socket = zmq.Context.instance().socket(zmq.DEALER)
        socket.rcvtimeo, socket.linger = 30000, 0
        socket.connect(self.endpoint)
        return socket


@pytest.fixture(scope="module")
def server(serve):
    return Server(serve, "--models", ROOT / "models", "--max-body", "1MiB", "--max-pixels", 200000)


@pytest.fixture
def client(server):
    client = zerorpc.Client(server.endpoint, timeout=30)
    yield client
    assert client.ocr_for_single_line("azur_lane", DIGITS.dumps()) is not None
    client.close()


def expected_line(array, folder=ROOT / "models/azur_lane"):
    """A line as upstream reads it, through Pillow, OpenCV and ONNX Runtime."""
    grey = np.array(Image.fromarray(array).convert("L"))
    scaled = cv2.resize(grey, (round(32 / grey.shape[0] * grey.shape[1]), 32))
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    frames = session.run(None, {"data": scaled[None, None].astype(np.float32) / 255})[0]
    labels = ["", *(folder / "label_cn.txt").read_text().splitlines(), ""]  # and the unknown
    best = frames.argmax(1) * (frames.max(1) > 0.5)
    return [labels[index] for index, _ in itertools.groupby(best) if labels[index]]


def refusal(call, *arguments):
    with pytest.raises(zerorpc.RemoteError) as caught:
        call(*arguments)
    return f"{caught.value.name}: {caught.value.msg}"


def test_hello_and_introspection(client):
    assert client.hello() == "hello"
    assert client("_zerorpc_ping") == ["pong", "OCRServer"]
    methods = client("_zerorpc_inspect")["methods"]
    assert list(methods) == client("_zerorpc_list")
    assert [a["name"] for a in methods["ocr"]["args"]] == ["self", "lang", "img_fp"]


def test_every_way_to_pickle_a_line(client):
    lines = client.ocr_for_single_lines("azur_lane", [way(DIGITS) for way in WAYS])
    assert lines == [list("47113")] * len(WAYS)
    wide = np.pad(DIGITS, [(0, 0), (0, 300)], "edge")  # a dimension of two bytes
    assert client.ocr_for_single_line("azur_lane", wide.dumps()) == expected_line(wide)
    view = np.repeat(DIGITS[::-1], 2, 1)[::-1, ::2]
    assert client.ocr_for_single_line("azur_lane", view.dumps()) == list("47113")


def test_colour_in_both_orders(client):
    tinted = (as_rgb(DIGITS) * [0.8, 1, 0.3]).astype(np.uint8)
    for array in (tinted, np.asfortranarray(tinted)):
        assert client.ocr_for_single_line("azur_lane", array.dumps()) == expected_line(tinted)


def test_japanese_comes_as_characters(client):
    line = np.array(Image.open(ROOT / "samples/jp.png").convert("RGB"))
    assert client.atomic_ocr_for_single_line("jp", line.dumps(), None) == list("研究開始")


def test_next_to_nothing(client):
    assert client.ocr_for_single_line("azur_lane", WHITE.dumps()) == []
    assert client.atomic_ocr_for_single_lines("azur_lane_jp", [WHITE.dumps()], "01") == [[]]
    assert client.ocr_for_single_lines("azur_lane", []) == []
    assert client.ocr("azur_lane", WHITE.dumps()) == ""
    assert client.ocr("azur_lane", DIGITS[:0].dumps()) == ""
    assert "empty" in refusal(client.ocr_for_single_line, "azur_lane", DIGITS[:0].dumps())


def test_every_single_pixel(client):
    """Python shares one-character strings, so some of these pickles refer back for their data."""
    pixels = [np.full((1, 1), value, np.uint8).dumps() for value in range(256)]
    assert client("debug", "azur_lane", pixels) is None


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("shaped", [np.asarray, as_rgb])
def test_page_is_split_at_blank_rows(client, dark, shaped):
    inked = np.flatnonzero((DIGITS < 145).any(1))
    line = DIGITS[inked[0] : inked[-1] + 1]
    lines = [line, line[:9], line[:, ::-1], line]  # nine rows are too few to count
    gap = np.full((7, line.shape[1]), 255, np.uint8)
    page = shaped(np.vstack([gap, *(part for each in lines for part in (each, gap))]))
    expected = [
        expected_line(np.vstack([gap[:2], each, gap[:2]])) for each in lines if len(each) > 9
    ]
    assert expected[0]
    assert client.ocr("azur_lane", (255 - page if dark else page).dumps()) == expected


def test_alphabet_belongs_to_one_client_and_model(server, client):
    other, image = server.client(), DIGITS.dumps()
    assert client.set_cand_alphabet("azur_lane", "43") is None
    assert other.atomic_ocr_for_single_line("azur_lane", image, "7") == ["7"]
    assert other.ocr_for_single_line("azur_lane", image) == list("47113")
    assert client.atomic_ocr_for_single_line("azur_lane", image, None) == list("47113")
    assert client.ocr_for_single_line("azur_lane_jp", image) == list("47113")
    assert refusal(client.set_cand_alphabet, "azur_lane", "4é").startswith("KeyError")
    assert client.ocr_for_single_line("azur_lane", image) == list("43")
    client.set_cand_alphabet("azur_lane", "")
    assert client.ocr_for_single_line("azur_lane", image) == []
    client.set_cand_alphabet("azur_lane", None)
    assert client.ocr_for_single_line("azur_lane", image) == list("47113")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["shutdown"], "NameError: no method 'shutdown'"),
        (["hello", 1], "TypeError: hello takes 0 arguments, not 1"),
        (["ocr", "klingon", b""], "AttributeError: lang: "),
        (["ocr", None, b""], "TypeError: lang: need a str"),
        (["ocr", "jp\0", b""], "without NUL"),
        (["ocr", "jp", "line.png"], "must be bytes"),
        (["ocr_for_single_lines", "jp", b""], "need a list"),
        (["ocr_for_single_lines", "jp", [b""] * 257], "(max_items)"),
        (["ocr_for_single_lines", "jp", [0] * 100000], "objects"),
        (["ocr_for_single_lines", "jp", [WHITE.dumps(), b"?"]], "image 2 of 2: not a pickled"),
        (["atomic_ocr", "azur_lane", b"", "1O"], "KeyError: cand_alphabet: "),
        (["ocr", "jp", bytes(1100000)], "(max_body)"),
        (["ocr", "jp", np.zeros((500, 500), np.uint8).dumps()], "200000 pixels"),
        (["ocr_for_single_line", "jp", np.zeros((1, 70000), np.uint8).dumps()], "max_columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_wrong_calls_are_refused_in_words_and_logged(server, client, arguments, words):
    message = refusal(client, *arguments)
    assert words in message
    assert message.split(": ", 1)[1] in server.daemon.log()


def test_other_pickles_are_refused_and_not_run(client, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    good = DIGITS.dumps()
    pickles = [pickle.dumps(x, p) for x in (MakesAFolder(), [[1]], None) for p in range(6)]
    pickles += [DIGITS.astype(kind).dumps() for kind in ("f4", "i1", "u2", "?", "S1", "O")]
    pickles += [np.zeros(shape, np.uint8).dumps() for shape in ((), 9, (9, 9, 2), (1, 9, 9, 3))]
    pickles += [b"", good[:-1], good[: len(good) // 2], good + pickles[0], DIGITS.tobytes()]
    pickles += [np.ma.array(DIGITS).dumps(), good.replace(b"latin1", b"utf_16")]
    for data, method in itertools.product(pickles, (client.ocr, client.ocr_for_single_line)):
        assert refusal(method, "azur_lane", data).startswith("ValueError")
        assert client.hello() == "hello"
    assert not (tmp_path / "ran").exists()


def call_frames(message_id, method, *arguments, **header):
    return [b"", msgpack.packb([{"message_id": message_id, "v": 3, **header}, method, arguments])]


def test_what_is_no_call_gets_no_answer(server):
    with server.dealer() as socket:
        for frames in (
            [b""],
            [b"", b"\xdd\xff\xff\xff\xff"],
            [b"", b"\x93\x80\xa0\x90"],
            [b"x"] * 50,
        ):
            socket.send_multipart(frames)
        socket.send_multipart(call_frames(b"1", "_zpc_hb", 0, response_to=b"0"))
        for message_id in (b"bin", "str", 7):
            socket.send_multipart(call_frames(message_id, "hello"))
            header, name, result = msgpack.unpackb(socket.recv_multipart()[1])
            assert (header["response_to"], name, result) == (message_id, "OK", ["hello"])


def test_calls_wait_in_a_full_queue_and_outlast_a_stop(serve):
    server = Server(serve, "--models", ROOT / "models", "--workers", 1, "--max-queue", 1)
    batch = [DIGITS.dumps()] * 40
    with server.dealer() as socket:
        for number in range(8):
            socket.send_multipart(call_frames(number, "ocr_for_single_lines", "azur_lane", batch))
        socket.send_multipart(call_frames(8, "hello"))
        replies = {}
        while len(replies) < 9:
            header, name, result = msgpack.unpackb(socket.recv_multipart()[1])
            replies[header["response_to"]] = name, result
            if header["response_to"] == 8:  # so the calls before it have been accepted
                server.daemon.process.send_signal(signal.SIGTERM)
    assert [replies[number] for number in range(8)] == [("OK", [[list("47113")] * 40])] * 8
    assert server.daemon.process.wait(30) == 0


def test_calls_are_counted(server, client):
    client.ocr_for_single_line("tw", WHITE.dumps())
    metrics = urllib.request.urlopen(f"{server.daemon.url}/metrics").read().decode()
    assert any('"zerorpc"' in line and '"tw"' in line for line in metrics.splitlines())


def test_endpoint_mistakes_stop_the_start(cnocrd, server):
    serve = "serve", "--models", ROOT / "models", "--listen", f"127.0.0.1:{free_port()}"
    assert "zerorpc: cannot listen" in cnocrd(*serve, "--zerorpc", server.endpoint, status=1).stderr
    for wrong in ("tcp://127.0.0.1", "tcp://127.0.0.1:99999", "udp://127.0.0.1:5"):
        assert "is no endpoint" in cnocrd(*serve, "--zerorpc", wrong, status=2).stderr


def test_eight_clients_get_upstreams_answers(serve, shared):
    server = Server(serve, "--models", shared / "upstream/models")
    cases = map(json.loads, (shared / "corpus/cases.jsonl").read_text().splitlines())
    cases = [case for case in cases if case["set"] == "digits"]
    lines = {
        c["id"]: np.array(Image.open(shared / "corpus" / c["line"]).convert("L")) for c in cases
    }
    assert len(cases) == 168

    def read_all(way):
        client, answers = server.client(), {}
        for c in cases:
            text = client.atomic_ocr_for_single_line(c["model"], way(lines[c["id"]]), c["alphabet"])
            assert "".join(text) == c["reference"], c["id"]
        for model, alphabet in {(c["model"], c["alphabet"]) for c in cases}:
            client.set_cand_alphabet(model, alphabet)
            ids = [c["id"] for c in cases if (c["model"], c["alphabet"]) == (model, alphabet)]
            for batch in (ids[at : at + 14] for at in range(0, len(ids), 14)):
                texts = client.ocr_for_single_lines(model, [way(lines[i]) for i in batch])
                answers |= zip(batch, map("".join, texts), strict=True)
        assert answers == {c["id"]: c["reference"] for c in cases}

    gevent.joinall([gevent.spawn(read_all, way) for way in WAYS], raise_error=True)
