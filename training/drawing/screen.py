"""A canvas for a scene, with the things on it that are not text."""

import cv2
import numpy as np

from .dice import Dice
from .scenery import Scenery, clouds, colour, lay
from .typeset import Plane

Box = tuple[int, int, int, int]


def overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


class Screen:
    """A canvas that remembers which places are taken."""

    def __init__(self, side: int, scenery: Scenery, dice: Dice) -> None:
        self.side, self.scenery, self.dice = side, scenery, dice
        self.canvas = scenery.background(side, side, 3, dice)
        self.taken: list[Box] = []
        self.texts: list[Box] = []
        self.columns: list[Box] = []  # text that runs downwards or upwards

    def claim(self, box: Box, gap: float) -> bool:
        x1, y1, x2, y2 = box
        visible = x2 > 5 and y2 > 0 and x1 < self.side - 5 and y1 < self.side
        if not visible or any(
            x1 - gap < right and x2 + gap > left and y1 - 1 < bottom and y2 + 1 > top
            for left, top, right, bottom in self.taken
        ):
            return False
        self.taken.append(box)
        return True

    def under(self, box: Box) -> Plane:
        x1, y1, x2, y2 = (min(max(v, 0), self.side - 1) for v in box)
        return self.canvas[y1 : y2 + 1, x1 : x2 + 1]

    def panel(self, box: Box, radius: int = 0, fill: Plane | None = None) -> None:
        dice, (x1, y1, x2, y2) = self.dice, box
        rows, columns = y2 - y1, x2 - x1
        radius = min(radius, rows // 2, columns // 2)
        shape = np.zeros((rows + 2, columns + 2), np.uint8)
        shape[
            1 + radius : rows + 1 - radius + (rows == 2 * radius), 1 + radius : columns + 2 - radius
        ] = 255
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
        cover = np.asarray(cv2.dilate(shape, disc) if radius else shape, np.float32) / 255
        if fill is not None:
            lay(self.canvas, cover, fill, x1 - 1, y1 - 1)
        elif dice.chance(0.85):
            paint = self.scenery.background(rows + 2, columns + 2, 3, dice)
            if dice.chance(0.04):
                grain = clouds(dice, rows + 2, columns + 2, dice.spread(1, 9), dice.choice([1, 3]))
                paint = (paint + grain * dice.spread(40, 700)).clip(0, 255)
            lay(
                self.canvas,
                cover * dice.choice([1, 1, dice.uniform(0.5, 1)]),
                paint,
                x1 - 1,
                y1 - 1,
            )
        if dice.chance(0.5):
            rim = cover - cv2.erode(cover, np.ones((dice.choice([3, 3, 5]),) * 2, np.uint8))
            lay(self.canvas, np.asarray(rim, np.float32), colour(dice, 3), x1 - 1, y1 - 1)

    def icons(self) -> None:
        """A toolbar, a window's buttons, or one icon alone."""
        dice = self.dice
        side, paint = round(dice.spread(9, 60)), colour(dice, 3)
        x, y, gap = dice.randint(-20, self.side), dice.randrange(self.side), dice.spread(1, 40)
        same = f"{dice.random()}" if dice.chance(0.3) else ""
        controls = side < 24 and dice.chance(0.3)
        for _ in range(dice.choice([1, 1, 2, 3, 4, 7])):
            if self.claim((x, y, x + side, y + side), 1):
                if controls:
                    self._control(x, y, side, paint.tolist())
                else:
                    self.scenery.icon(self.canvas, x, y, side, paint, Dice(same) if same else dice)
            x += round(side + gap + controls * side)

    def _control(self, x: int, y: int, side: int, paint: list[float]) -> None:
        half = side // 2
        strokes = [
            [[(0, half), (side, half)]],
            [[(0, 0), (side, 0), (side, side), (0, side), (0, 0)]],
            [[(0, 0), (side, side)], [(0, side), (side, 0)]],
            [[(0, half // 2), (half, half + half // 2), (side, half // 2)]],
            [[(half // 2, 0), (half + half // 2, half), (half // 2, side)]],
            [[(0, row), (side, row)] for row in (1, half, side - 1)],
            [[(half, -half), (half, side + half)]],
            [[(half, 0), (0, half), (half, side)], [(0, half), (side, half)]],
            [
                [(i * side // 3, side), (i * side // 3, side - (i + 1) * side // 4)]
                for i in range(4)
            ],
        ]
        lines = [np.array(line, np.int32) + (x, y) for line in self.dice.choice(strokes)]
        cv2.polylines(self.canvas, lines, False, paint, self.dice.choice([1, 1, 2]))
