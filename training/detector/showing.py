"""A scene as the detector is shown it: moved, turned and recoloured, with the bands to find."""

import math

import cv2
import numpy as np

from ..drawing.dice import Dice
from ..drawing.scenes import Scene
from ..drawing.typeset import Bytes, Plane
from .network import UNIT_HEIGHT

SIDE = 256
CELLS = SIDE // 2
# In thicknesses of the run: how far its band reaches from its middle, and stops short of its ends.
BAND_REACH = 0.22
BAND_INSET = 0.1
STEEPEST = 33  # degrees
ROW, THICKNESS, COLUMN, WORTH = range(4)


def _mark(planes: Plane, middle: Plane, along: Plane, length: float, thickness: float) -> None:
    """Adds a run. All is in cells, and `along` is a unit vector."""
    reach = (np.abs(along) * length + np.abs(along[::-1]) * thickness) / 2 + thickness / 2
    (x1, y1), (x2, y2) = (np.clip(middle + r, 0, CELLS).astype(int) for r in (-reach, reach + 1))
    if x1 == x2 or y1 == y2:
        return
    x, y = np.arange(x1, x2) + 0.5 - middle[0], np.arange(y1, y2)[:, None] + 0.5 - middle[1]
    on, off = np.abs(x * along[0] + y * along[1]), np.abs(y * along[0] - x * along[1])
    band = (max(length / 2 - BAND_INSET * thickness, 1) + 0.5 - on).clip(0, 1)
    band *= (max(BAND_REACH * thickness, 0.9) + 0.5 - off).clip(0, 1)
    area = planes[:, y1:y2, x1:x2]
    kind = ROW if abs(along[0]) > abs(along[1]) else COLUMN
    np.maximum(area[kind], band, out=area[kind])
    area[THICKNESS][band > 0] = math.log(2 * thickness / UNIT_HEIGHT)
    # Small and short runs have few cells, and matter as much. So do the ends of any run.
    at_end = (np.abs(on - length / 2) < 0.5 * thickness) & (off < 0.3 * thickness)
    worth = 8 / thickness * np.where(at_end, 1.5, band) * min(max(2.5 * thickness / length, 1), 5)
    np.maximum(area[WORTH], worth, out=area[WORTH])


def _placing(scene: Scene, dice: Dice) -> Plane:
    """The affine map from the scene to what is shown."""
    degrees = dice.uniform(-1, 1) * dice.choice([8, STEEPEST]) if dice.chance(0.13) else 0
    degrees += dice.choice([-90, 90]) if not scene.columns and dice.chance(0.02) else 0
    zoom = dice.uniform(0.89, 1.3) if degrees or dice.chance(0.25) else 1
    near = dice.choice(scene.rows + scene.columns * 4 or [(0, 0)])  # much of a page is empty
    x, y = (
        min(max(round(place) + dice.randint(-70, 110), SIDE // 2), side - SIDE // 2)
        for place, side in zip(near, scene.rgb.shape[1::-1], strict=False)
    )
    matrix = np.asarray(cv2.getRotationMatrix2D((x, y), degrees, zoom), np.float64)
    matrix[:, 2] += (SIDE // 2 - x, SIDE // 2 - y)
    return matrix


def _recoloured(rgb: Bytes, dice: Dice) -> Bytes:
    levels = (np.arange(256) / 255) ** dice.spread(0.75, 1.33)
    levels = 1 - levels if dice.chance(0.3) else levels
    contrast = min(dice.uniform(0.45, 2.8), 1)
    table = (255 * (levels * contrast + dice.random() * (1 - contrast))).astype(np.uint8)
    return np.asarray(cv2.LUT(rgb, table), np.uint8)[..., dice.sample(range(3), 3)]


def show(scene: Scene, dice: Dice) -> tuple[Bytes, Plane]:
    """The pixels, and at half their size the two bands, the thickness and each cell's weight."""
    matrix, ground = _placing(scene, dice), scene.rgb[0, 0].tolist()
    rgb = cv2.warpAffine(scene.rgb, matrix, (SIDE, SIDE), flags=cv2.INTER_CUBIC, borderValue=ground)
    planes, turn = np.zeros((4, CELLS, CELLS), np.float32), matrix[:, :2]
    zoom = float(np.hypot(*turn[0]))
    for axis, boxes in enumerate((scene.rows, scene.columns)):
        for x1, y1, x2, y2 in boxes:
            middle = turn @ ((x1 + x2 - 1) / 2, (y1 + y2 - 1) / 2) + matrix[:, 2] + 0.5
            sides = (zoom * (x2 - x1) / 2, zoom * (y2 - y1) / 2)
            if np.abs(middle - SIDE / 2).max() < SIDE / 2 + max(sides):
                _mark(planes, middle / 2, turn[:, axis] / zoom, sides[axis], sides[1 - axis])
    return _recoloured(np.asarray(rgb, np.uint8), dice), planes
