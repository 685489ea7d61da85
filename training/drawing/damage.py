"""What happens to a picture between the screen and the request."""

import cv2
import numpy as np

from .dice import Dice
from .scenery import resized
from .typeset import Bytes, Plane


def damage(canvas: Plane, ink_rows: int, dice: Dice) -> Bytes:
    """Rescaling, blur, sharpening, noise and JPEG; less of each where the text is small."""
    rows, columns = canvas.shape[:2]
    room = min(max((ink_rows - 7) / 16, 0.1), 1)
    if dice.chance(0.15):
        scale = dice.uniform(1 - 0.5 * room, 1.3)
        size = max(2, round(columns * scale)), max(2, round(rows * scale))
        canvas = resized(resized(canvas, *size), columns, rows, cv2.INTER_CUBIC)
    if dice.chance(0.03):  # a thumbnail that was blown up again
        scale = min(1, dice.uniform(9, 13) / max(ink_rows, 1))
        size = max(2, round(columns * scale)), max(2, round(rows * scale))
        canvas = resized(resized(canvas, *size), columns, rows)
    if dice.chance(0.17):
        cv2.GaussianBlur(canvas, (0, 0), dice.uniform(0.3, 0.5 + 0.7 * room), canvas)
    if dice.chance(0.04):
        soft = cv2.GaussianBlur(canvas, (0, 0), 1).reshape(canvas.shape)
        canvas = canvas + (canvas - soft) * np.float32(dice.uniform(0.3, 1.2))
    if dice.chance(0.08):
        noise = dice.arrays.standard_normal(canvas.shape, np.float32)
        canvas = canvas + noise * min(dice.uniform(0.01, 0.05) * float(np.ptp(canvas)), 8)
    pixels = canvas.clip(0, 255).astype(np.uint8)
    if dice.chance(0.2):
        quality = [cv2.IMWRITE_JPEG_QUALITY, dice.randint(round(55 - 35 * room), 92)]
        decoded = cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], cv2.IMREAD_UNCHANGED)
        pixels = np.asarray(decoded, np.uint8).reshape(pixels.shape)
    return pixels
