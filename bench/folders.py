"""What a folder of models holds. A model.json may name files that several models share."""

import json
from pathlib import Path


def named_file(folder: Path, key: str, default: str) -> Path:
    spec = folder / "model.json"
    name = json.loads(spec.read_text("utf-8-sig")).get(key) if spec.is_file() else None
    return (folder / (name or default)).resolve()


def network_of(folder: Path) -> Path:
    return named_file(folder, "network", "model.onnx")


def classes_of(folder: Path) -> list[str]:
    """One for each output of the network, the blank first."""
    return ["", *named_file(folder, "classes", "label_cn.txt").read_text("utf-8").split("\n")]


def recognisers(models: Path) -> list[Path]:
    return sorted(file.parent for file in models.glob("*/label_cn.txt"))
