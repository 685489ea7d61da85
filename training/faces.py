"""Which of Debian's fonts the bundled models learn from, and how much of each."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .boxy import BoxyFace
from .errors import TrainingError
from .fonts import Face, FontFile, Upright
from .texts import Urn

FONTS = Path("/usr/share/fonts")
NOTO_INDEX = {"jp": 0, "cnocr": 2, "tw": 3}


class Family(NamedTuple):
    """The files that match the pattern share the weight."""

    package: str
    pattern: str
    weight: float
    face: int = 0


LATIN = [
    Family("fonts-b612", "b612/*", 1),
    Family("fonts-cantarell", "cantarell/*", 1),
    Family("fonts-clear-sans", "clear-sans/*", 1),
    Family("fonts-crosextra-carlito", "crosextra/Carlito*", 2),
    Family("fonts-dejavu-core", "dejavu/DejaVuS*", 4),
    Family("fonts-dosis", "dosis/*", 1),
    Family("fonts-gemunu-libre", "gemunu-libre/*", 2),
    Family("fonts-inter", "inter/Inter-*", 3),
    Family("fonts-jetbrains-mono", "jetbrains-mono/*", 1),
    Family("fonts-jura", "jura/*", 1),
    Family("fonts-lato", "lato/Lato-[BILMRS]*", 2),
    Family("fonts-league-mono", "league-mono/*", 1),
    Family("fonts-league-spartan", "league-spartan/*", 1),
    Family("fonts-liberation2", "liberation*/*", 6),
    Family("fonts-manrope", "manrope/*", 1),
    Family("fonts-mplus", "mplus/Mplus[12]-*", 2),
    Family("fonts-open-sans", "open-sans/*", 3),
    Family("fonts-oxygen", "oxygen/*", 1),
    Family("fonts-paratype", "paratype/*", 2),
    Family("fonts-play", "play/*.otf", 2),
    Family("fonts-quicksand", "quicksand/*", 0.5),
    Family("fonts-roadgeek", "roadgeek/*", 1),
    Family("fonts-roboto-unhinted", "roboto/**/Roboto*", 5),
    Family("fonts-sora", "sora/*", 1),
    Family("fonts-urw-base35", "urw-base35/[CNPU]*.otf", 4),
    Family("fonts-yanone-kaffeesatz", "yanone-kaffeesatz/*", 1),
]
INFORMAL = [
    Family("fonts-cabin", "cabin/*", 1),
    Family("fonts-comfortaa", "comfortaa/*", 2),
    Family("fonts-comic-neue", "comic-neue/*", 3),
    Family("fonts-courier-prime", "courier-prime/*", 1),
]
NARROW = [
    Family("fonts-bebas-neue", "bebas-neue/*", 5),
    Family("fonts-gemunu-libre", "gemunu-libre/*", 3),
    Family("fonts-league-mono", "league-mono/*Condensed*", 1),
    Family("fonts-opendin", "opendin/*", 3),
    Family("fonts-roboto-unhinted", "roboto/**/RobotoCondensed*", 3),
    Family("fonts-urw-base35", "urw-base35/NimbusSansNarrow*.otf", 2),
]
WENQUANYI = [
    Family("fonts-wqy-microhei", "wqy/wqy-microhei.ttc", 4),
    Family("fonts-wqy-zenhei", "wqy/wqy-zenhei.ttc", 4),
]
SMILEY = Family("fonts-smiley-sans", "smiley-sans/*", 2)
# Japanese faces that cover enough Chinese to lend it their squarer shapes.
DISPLAY = [
    Family("fonts-morisawa-bizud-gothic", "bizud-gothic/*Bold*", 2),
    Family("fonts-mplus", "mplus/Mplus[12]-*B*", 4),
    Family("fonts-rocknroll", "rocknroll/*", 1),
]
REGIONAL = {
    "jp": [
        Family("fonts-ipaexfont-gothic", "ipaexfont-gothic/*", 3),
        Family("fonts-ipaexfont-mincho", "ipaexfont-mincho/*", 3),
        Family("fonts-morisawa-bizud-gothic", "bizud-gothic/*", 8),
        Family("fonts-morisawa-bizud-mincho", "bizud-mincho/*", 3),
        Family("fonts-motoya-l-cedar", "motoya-l-cedar/*", 2),
        Family("fonts-motoya-l-maruberi", "motoya-l-maruberi/*", 3),
        Family("fonts-mplus", "mplus/Mplus[12]-*", 12),
        Family("fonts-rocknroll", "rocknroll/*", 2),
    ],
    "cnocr": [
        *WENQUANYI,
        Family("fonts-arphic-gbsn00lp", "arphic-gbsn00lp/*", 3),
        Family("fonts-arphic-ukai", "arphic/ukai.ttc", 3),
        Family("fonts-arphic-uming", "arphic/uming.ttc", 2),
        SMILEY,
        *DISPLAY,
    ],
    "tw": [
        *WENQUANYI,
        Family("fonts-arphic-ukai", "arphic/ukai.ttc", 2, 2),
        Family("fonts-arphic-uming", "arphic/uming.ttc", 3, 2),
        Family("fonts-cwtex-heib", "cwtex/cwheib.ttf", 3),
        Family("fonts-cwtex-yen", "cwtex/cwyen.ttf", 3),
        *DISPLAY,
    ],
}


def _noto(index: int, weight: float) -> list[Family]:
    """Mostly sans, and more heavy faces than light ones."""
    shares = {
        "SansCJK-Thin": 1,
        "SansCJK-*Light": 11,
        "SansCJK-Regular": 14,
        "SansCJK-Medium": 13,
        "SansCJK-B*": 27,
        "SerifCJK-*Light": 3,
        "SerifCJK-[MRS]*": 13,
        "SerifCJK-B*": 18,
    }
    return [
        Family("fonts-noto-cjk-extra", f"noto/Noto{name}.ttc", weight * share / 100, index)
        for name, share in shares.items()
    ]


def _weights(families: Iterable[Family]) -> dict[Face, float]:
    weights: dict[Face, float] = {}
    for family in families:
        paths = sorted(path for path in FONTS.glob(f"*type/{family.pattern}") if path.is_file())
        if not paths:
            raise TrainingError(
                f"no font matches {family.pattern}: install the Debian package {family.package}"
            )
        for path in paths:
            face = FontFile(path, family.face)
            slanted = "Italic" in path.name or "Oblique" in path.name and len(paths) > 1
            weights[face] = weights.get(face, 0) + family.weight / len(paths) * (
                0.4 if slanted else 1.3
            )
    return weights


def _boxy(weight: float, count: int = 600) -> dict[Face, float]:
    return {BoxyFace(seed): weight / count for seed in range(count)}


def cjk(model: str) -> Urn[Face]:
    """A region's own faces and some of the others': a localised game often keeps its font."""
    foreign = [
        family for other in NOTO_INDEX if other != model for family in _noto(NOTO_INDEX[other], 7)
    ]
    weights = _weights(_noto(NOTO_INDEX[model], 62) + foreign + REGIONAL[model])
    if model == "cnocr":
        # Debian's only geometric display face for simplified Chinese.
        weights |= {Upright(face, 0.14, 1.25): 14 for face in _weights([SMILEY])}
    return Urn(weights)


def latin() -> Urn[Face]:
    regional = [f._replace(weight=f.weight / 5) for faces in REGIONAL.values() for f in faces]
    return Urn(_weights(LATIN + INFORMAL + regional + _noto(0, 32)))


def game_digits() -> Urn[Face]:
    return Urn(_weights(LATIN + NARROW + _noto(0, 12)) | _boxy(42))
