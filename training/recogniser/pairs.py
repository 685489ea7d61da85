"""The commonest pairs of Han, katakana and Hangul characters, which settle doubtful shapes."""

import re
from collections import defaultdict
from collections.abc import Mapping

from ..drawing import vocabulary

KEY = "cnocrd.pairs"
# How many of each language's dictionary, and of each language's interface text.
FROM_DICTIONARY, FROM_INTERFACE = 32_000, 6_000
# Hiragana are left out: any may follow any.
PAIR = re.compile("(?=([ァ-ヺー]{2}|[一-鿿]{2}|[가-힣]{2}))")


def commonest(texts: Mapping[str, float], count: int) -> set[str]:
    uses: dict[str, float] = defaultdict(float)
    for text, weight in texts.items():
        for pair in PAIR.findall(text):
            uses[pair] += weight
    return set(sorted(uses, key=lambda pair: (-uses[pair], pair))[:count])


def common_pairs() -> str:
    """Sorted, and with nothing between them."""
    pairs = commonest(vocabulary.simplified_words(), FROM_DICTIONARY)
    pairs |= commonest(vocabulary.japanese_words(), FROM_DICTIONARY // 2)
    for locale in ("zh-CN", "zh-TW", "ja", "ko"):
        pairs |= commonest(dict.fromkeys(vocabulary.interface_strings(locale), 1), FROM_INTERFACE)
    # A pair must not favour one country's form of a character, so it stands in each.
    traditional = vocabulary.converted([*pairs], "s2t")
    for conversion in ("t2s", "t2tw", "t2jp"):
        pairs |= {*vocabulary.converted(traditional, conversion)}
    return "".join(sorted(pair for pair in pairs if len(pair) == 2 and PAIR.match(pair)))
