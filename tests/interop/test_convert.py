"""`cnocrd convert`, judged by onnx.checker and ONNX Runtime."""

import json
import shutil
import urllib.request

import numpy as np
import onnx
import onnxruntime
import pytest
from checkpoints import params_bytes, probabilities, read_params, small_checkpoint
from conftest import ROOT

SIZES = [(1, 4), (1, 37), (2, 82), (3, 123), (1, 280)]  # batch, width


def run(path, data):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options).run(["softmax_output"], {"data": data})[0]


def noise(batch, width):
    return np.random.default_rng(width).random((batch, 1, 32, width), np.float32)


def checked(path):
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    assert (model.ir_version, [o.version for o in model.opset_import]) == (7, [13])
    return model


def assert_runs_as(checkpoint, path):
    checked(path)
    for size in SIZES:
        expected, got = probabilities(checkpoint, noise(*size)), run(path, noise(*size))
        assert got.shape == expected.shape
        assert np.abs(got - expected).max() < 1e-5


@pytest.mark.parametrize(("directions", "layers"), [(2, 1), (1, 1), (2, 3)])
def test_result_computes_what_the_symbol_does(cnocrd, tmp_path, directions, layers):
    checkpoint = small_checkpoint(1, directions, layers)
    summary = cnocrd("convert", checkpoint.save(tmp_path)).stdout
    assert_runs_as(checkpoint, tmp_path / "model.onnx")
    for fact in ("net-0001.params", "data [?,1,32,?]", "2 Conv", f"{layers} GRU", "gives [70,4]"):
        assert fact in summary


def test_repeated_node_names_are_told_apart(cnocrd, tmp_path):
    checkpoint = small_checkpoint()
    for node in checkpoint.nodes:
        if node["op"] not in ("null", "FullyConnected"):
            node["name"] = "fwd"
    cnocrd("convert", checkpoint.save(tmp_path))
    assert_runs_as(checkpoint, tmp_path / "model.onnx")


def test_highest_epoch_unless_told(cnocrd, tmp_path):
    epochs = {epoch: small_checkpoint(epoch) for epoch in (0, 9, 10000, 20)}
    for epoch, checkpoint in epochs.items():
        checkpoint.save(tmp_path, epoch)
    cnocrd("convert", tmp_path)
    assert_runs_as(epochs[10000], tmp_path / "model.onnx")
    cnocrd("convert", tmp_path, "--epoch", 0, "-o", tmp_path / "first.onnx")
    assert_runs_as(epochs[0], tmp_path / "first.onnx")
    assert "the highest is 10000" in cnocrd("convert", tmp_path, "--epoch", 3, status=1).stderr


def test_folder_as_windows_and_macos_leave_it(cnocrd, tmp_path):
    checkpoint = small_checkpoint()
    symbol = checkpoint.save(tmp_path) / "net-symbol.json"
    symbol.write_text(
        json.dumps(json.loads(symbol.read_text()), indent=2), "utf-8-sig", newline="\r\n"
    )
    (tmp_path / "._net-symbol.json").write_bytes(b"\0\5\26\7")
    cnocrd("convert", tmp_path)
    assert_runs_as(checkpoint, tmp_path / "model.onnx")


def refusal(cnocrd, folder):
    """The message, after a check that the model that was there has been left alone."""
    (folder / "model.onnx").write_text("the old model")
    before = sorted(folder.iterdir())
    message = cnocrd("convert", folder, status=1).stderr
    assert (folder / "model.onnx").read_text() == "the old model"
    assert sorted(folder.iterdir()) == before
    return message


@pytest.mark.parametrize(
    ("op", "key", "value", "words"),
    [
        ("Activation", "act_type", "softrelu", "softrelu"),
        ("BatchNorm", "axis", "2", "only 1"),
        ("BatchNorm", "eps", "small", "need a number"),
        ("Convolution", "layout", "NHWC", "only NCHW"),
        ("Convolution", "num_filter", "5", "need [5,1,3,3]"),
        ("Convolution", "stride", "(0, 1)", "at least 1"),
        ("Dropout", "mode", "always", "always"),
        ("Pooling", "global_pool", "True", "global_pool"),
        ("Pooling", "kernel", "(33, 1)", "larger than its input"),
        ("Pooling", "pool_type", "sum", "sum"),
        ("Pooling", "pooling_convention", "full", "only valid"),
        ("RNN", "mode", "lstm", "only gru"),
        ("RNN", "state_size", "4", "are the parameters those of this symbol"),
        ("Reshape", "reverse", "True", "reverse"),
        ("Reshape", "shape", "(0, -4, 1, 2, -2)", "codes 0 to -3"),
        ("squeeze", "axis", "1", "is not 1"),
        ("transpose", "axes", "(2, 0, 0)", "twice"),
    ],
)
def test_what_cannot_be_translated_is_named(cnocrd, tmp_path, op, key, value, words):
    checkpoint = small_checkpoint()
    node = checkpoint.first(op)
    node["attrs"][key] = value
    message = refusal(cnocrd, checkpoint.save(tmp_path))
    assert f"net-symbol.json: node '{node['name']}' ({op})" in message
    assert words in message


def test_unknown_operator_is_named(cnocrd, tmp_path):
    checkpoint = small_checkpoint()
    checkpoint.first("Activation").update(op="LeakyReLU", name="leaky0")
    assert "node 'leaky0' (LeakyReLU)" in refusal(cnocrd, checkpoint.save(tmp_path))


def test_damaged_weights_are_refused(cnocrd, tmp_path):
    checkpoint = small_checkpoint()
    params = checkpoint.save(tmp_path) / "net-0001.params"
    params.write_bytes(params.read_bytes()[:-9])
    assert "net-0001.params: the file is cut short" in refusal(cnocrd, tmp_path)
    params.unlink()
    assert "but not the weights, net-NNNN.params" in refusal(cnocrd, tmp_path)
    last = list(checkpoint.arrays)[-1]
    checkpoint.arrays[last][0] = np.nan
    assert "not written" in refusal(cnocrd, checkpoint.save(tmp_path))
    del checkpoint.arrays[last]
    assert f"node '{last}'" in refusal(cnocrd, checkpoint.save(tmp_path))


def test_daemon_converts_in_memory(cnocrd, serve, tmp_path):
    checkpoint = small_checkpoint(2)
    checkpoint.arrays[list(checkpoint.arrays)[-2]] *= 30  # sure enough of itself to give text
    for name in ("bare", "converted"):
        (checkpoint.save(tmp_path / name) / "label_cn.txt").write_text("a\nb\nc\n")
    cnocrd("convert", tmp_path / "converted")
    url, image = serve("--models", tmp_path).url, (ROOT / "samples/digits.png").read_bytes()
    bare, converted = (
        json.load(urllib.request.urlopen(f"{url}/ocr?model={name}&compat=1", image))["results"]
        for name in ("bare", "converted")
    )
    assert bare
    assert bare == converted
    assert not (tmp_path / "bare/model.onnx").exists()


@pytest.mark.parametrize("name", ["azur_lane", "azur_lane_jp"])
def test_upstream_checkpoints_match_upstream_onnx(cnocrd, shared, tmp_path, name):
    theirs, ours = shared / "upstream/models" / name / "model.onnx", tmp_path / "model.onnx"
    cnocrd("convert", theirs.parent, "-o", ours)
    operators = [
        {node.op_type for node in m.graph.node} for m in (checked(ours), onnx.load(theirs))
    ]
    assert operators[0] == operators[1]
    for size in SIZES:
        assert np.abs(run(ours, noise(*size)) - run(theirs, noise(*size))).max() < 1e-5


@pytest.mark.parametrize("name", ["cnocr", "jp", "tw"])
def test_upstream_symbols_convert_with_generated_parameters(cnocrd, shared, tmp_path, name):
    source = shared / "upstream/no-weights" / name
    classes = len((source / "label_cn.txt").read_bytes().splitlines()) + 1
    model = read_params(next(shared.glob("upstream/models/azur_lane/*.params")).read_bytes())
    shapes = {key: array.shape for key, array in model.items()}
    shapes |= {"pred_fc_weight": (classes, 256), "pred_fc_bias": (classes,)}
    random = np.random.default_rng(0)
    arrays = {key: random.normal(0, 0.05, shape) + ("_var" in key) for key, shape in shapes.items()}
    shutil.copyfile(next(source.glob("*-symbol.json")), tmp_path / "net-symbol.json")
    (tmp_path / "net-0001.params").write_bytes(params_bytes(arrays))
    cnocrd("convert", tmp_path)
    checked(tmp_path / "model.onnx")
    assert run(tmp_path / "model.onnx", noise(2, 120)).shape == (60, classes)
