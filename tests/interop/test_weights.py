"""Guards the bundled weights: with no model named, they read each kind of drawn screen."""

import random

import pytest
from drawn import THEMES, Canvas, plain
from PIL import Image

PHRASES = {
    "sans": [
        "Save changes before closing|Größe ändern|Le cœur du problème|Zażółć gęślą",
        "Ctrl+O|Ctrl+Shift+I|Alt+F4|Ctrl+0|Ctrl+Alt+Del",
        "Все файлы сохранены|Открыть папку|Налаштування мережі|Размер 70,9 ГБ|Выход из игры",
        "Αποθήκευση αρχείου|Νέο παιχνίδι|Ρυθμίσεις ήχου|Τελικό σύνολο 42",
        "Chào buổi sáng|Mật khẩu mới|Tìm kiếm bạn bè|Không có kết nối",
        "-1,308.65|14/15|01:30:00|+12%|2031-04-09|$19.99|192.168.0.11|0.0071",
    ],
    "mono": ["-rw-r--r-- 1 root|for _ in rows:|self.__cache = {}|MAX_LINE_WIDTH|git log -n 5"],
    "cjk": [
        "設定を保存しました|ゲームを続ける|アイテムが足りません|残り時間 12分",
        "正在下载更新|请输入密码|等等……是谁|网络连接失败|那么——走吧",
        "請選擇儲存位置|歡迎回來|購買數量不足",
        "게임을 시작합니다|비밀번호 변경|파일 열기|남은 시간 30초",
    ],
}
KINDS = [(face, row.split("|")) for face, rows in PHRASES.items() for row in rows]


def assert_mostly_right(outcomes, share):
    """An outcome is the text, what was read, and its score."""
    wrong = [outcome for outcome in outcomes if plain(outcome[0]) != plain(outcome[1])]
    assert len(wrong) <= (1 - share) * len(outcomes), wrong
    assert len([score for *_, score in wrong if (score or 0) >= 0.9]) <= 1, wrong


def outcome(daemon, canvas, text, **options):
    reply = canvas.ask(daemon, **options)
    return text, reply["text"], reply["score"]


@pytest.mark.parametrize("face, phrases", KINDS, ids=[phrases[0] for _, phrases in KINDS])
def test_each_script_at_the_sizes_of_screens(daemon, face, phrases):
    dice, outcomes = random.Random(phrases[0]), []
    for n in range(20):
        em, text = dice.randint(14, 30), phrases[n % len(phrases)]
        canvas = Canvas(640, dice.choice([2 * em, 200]), dice.choice(THEMES))
        canvas.write(dice.randint(5, 60), round(1.35 * em), text, em, face)
        outcomes.append(outcome(daemon, canvas, text))
    assert_mostly_right(outcomes, 0.85)


def test_large_text_beside_small(daemon):
    dice, outcomes = random.Random(1), []
    for em in range(50, 290, 20):
        title, face = dice.choice([("GAME OVER", "bold"), ("Level 27", "serif"), ("勝利", "cjk")])
        canvas = Canvas(7 * em + 80, 2 * em + 80, dice.choice(THEMES))
        canvas.write(40, round(1.2 * em), title, em, face)
        canvas.write(40, 2 * em + 50, "Tap to continue", 16)
        outcomes.append(outcome(daemon, canvas, f"{title}\nTap to continue"))
    assert_mostly_right(outcomes, 0.9)


def test_mixed_sizes_spaced_titles_and_lone_characters(daemon):
    dice, outcomes = random.Random(2), []
    for _ in range(8):
        em = dice.randint(15, 22)
        mixed, spaced, lone = (Canvas(640, 200, dice.choice(THEMES)) for _ in range(3))
        x = mixed.write(30, 100, "Bonus of ", em)[2]
        x = mixed.write(x, 100, count := str(dice.randrange(10, 99)), 2 * em)[2]
        mixed.write(x, 100, " gems", em)
        pitch = em * dice.uniform(1.2, 1.8)
        for n, letter in enumerate("WAITING"):
            spaced.write(round(40 + n * pitch), 100, letter, em, "bold", "ms")
        for n, day in enumerate("一二三四五六日"):
            lone.write(round(40 + n * 2.4 * em), 100, day, em, "cjk")
        outcomes.append(outcome(daemon, mixed, f"Bonus of {count} gems"))
        outcomes += [outcome(daemon, spaced, "WAITING"), outcome(daemon, lone, "一二三四五六日")]
    assert_mostly_right(outcomes, 0.85)


def test_narrow_letters_beside_a_very_large_figure(daemon):
    dice, outcomes = random.Random(4), []
    for face in ["sans", "serif", "cjk"] * 4:
        em, count = dice.randint(14, 19), str(dice.randrange(10, 99))
        canvas = Canvas(640, 200, dice.choice(THEMES))
        x = canvas.write(30, 120, "Still ", em, face)[2]
        x = canvas.write(x, 120, count, round(2.8 * em), face)[2]
        canvas.write(x, 120, " tiles to fill", em, face)
        outcomes.append(outcome(daemon, canvas, f"Still {count} tiles to fill"))
    assert_mostly_right(outcomes, 0.8)


def test_tilted_and_sideways_text(daemon):
    outcomes = []
    for degrees in (-90, -30, -18, -6, 4, 12, 24, 30, 90):
        canvas = Canvas(400, 400)
        canvas.write(200, 205, "Winter timetable 2031", 22, anchor="ms")
        canvas.picture = canvas.picture.rotate(degrees, Image.Resampling.BICUBIC, fillcolor="white")
        outcomes.append(outcome(daemon, canvas, "Winter timetable 2031"))
    assert_mostly_right(outcomes, 0.85)


def test_columns_are_read_down_and_from_the_right(daemon):
    columns = ["春の海は静かに光る", "遠くの山に雪が残る", "白日依山尽黄河入海流"]
    canvas = Canvas(300, 360)
    for n, column in enumerate(columns):
        canvas.write_down(230 - 44 * n, 30, column, 24)
    reply = canvas.ask(daemon)
    assert reply["text"].split() == columns
    assert all(result["vertical"] and "y" in result["chars"][0] for result in reply["results"])


@pytest.mark.parametrize("layout", ["auto", "line"])
def test_a_crop_of_a_column(daemon, layout):
    canvas = Canvas(34, 112)
    canvas.write_down(17, 0, "出発進行", 24)
    assert canvas.ask(daemon, layout=layout)["text"] == "出発進行"


def test_the_figures_model_passes_over_units_and_doubts_decimals(daemon):
    dice, outcomes, decimals = random.Random(3), [], []
    for unit in [*"万日秒个dsg"] * 3:
        number, em = str(dice.randrange(10, 999)), dice.randint(17, 28)
        counted, decimal = (Canvas(130, 2 * em, dice.choice(THEMES)) for _ in range(2))
        counted.write(8, em + 8, number + unit, em, "sans" if unit.isascii() else "cjk")
        decimal.write(8, em + 8, f"{number}{dice.choice('.,')}{dice.randrange(10, 99)}", em)
        outcomes.append(outcome(daemon, counted, number, model="azur_lane"))
        decimals.append(decimal.ask(daemon, model="azur_lane")["score"])
    assert_mostly_right(outcomes, 0.85)
    assert sum(score >= 0.9 for score in decimals) <= 1, decimals
