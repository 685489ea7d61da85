"""Numbers as games and programs write them."""

import string

from .dice import Dice

UNITS = [*"%%%%%%skKMmxh°€+²³½", " %", " €", " MB", " KB", "GB", " ms", "px", "°C", "°F", " km"]
UNITS += ["/s", " kg", " m²", " μs", " GHz", "W", "V", " min", "d", "pt", " fps", "¢", "¼", "¾"]
PREFIXES = [*"+++---−−xx××$$$€€££¥#~<>±@≤≥", "Lv.", "Lv. ", "LV.", "LV", "Lv", "No.", "v", "-$"]
PREFIXES += ["+ ", "+ ", "- ", "× "]


def digits(dice: Dice, count: int) -> str:
    """Digits with more zeros, ones and repeats than chance gives, as on real screens."""
    text = ""
    for _ in range(count):
        text += text[-1] if text and dice.chance(0.14) else dice.choice(string.digits + "01")
    return text


def integer(dice: Dice, longest: int) -> str:
    return str(int(digits(dice, dice.randint(1, longest))))


def capitals(dice: Dice, longest: int) -> str:
    return "".join(dice.choices(string.ascii_uppercase, k=dice.randint(1, longest)))


def _timer(dice: Dice) -> str:
    return ":".join(digits(dice, 2) for _ in range(dice.choice([2, 3, 3])))[dice.chance(0.15) :]


def game_number(dice: Dice) -> str:
    """An amount, counter, timer, stage name or code."""
    longest = dice.choice([1, 2, 2, 3, 4, 5])
    match dice.pick({"lone": 9, "amount": 32, "counter": 24, "timer": 11, "stage": 6, "code": 22}):
        case "lone":
            return digits(dice, 1)
        case "amount":
            return integer(dice, dice.choice([2, 4, 6, 8]))
        case "counter":
            return integer(dice, longest) + dice.pick({"/": 6, " / ": 1}) + integer(dice, longest)
        case "timer":
            return _timer(dice)
        case "stage":
            return integer(dice, 2) + "-" + integer(dice, 2)
    if dice.chance(0.4):
        return f"{capitals(dice, 1)}-{digits(dice, 3)}-{capitals(dice, 3)}"
    # Before a digit, I and O would be read as 1 and 0 by anyone.
    name = capitals(dice, 4).rstrip("IO") or "SP"
    return name + dice.choice(["", "", "", " ", ": ", ":", "-"]) + integer(dice, longest)


def quantity(dice: Dice) -> str:
    """A whole or decimal number, perhaps with its thousands marked."""
    match dice.pick({"whole": 3, "decimal": 3, "grouped": 3, "money": 4}):
        case "whole":
            return integer(dice, dice.choice([2, 4]))
        case "decimal":
            whole = "" if dice.chance(0.04) else integer(dice, 3)
            text = f"{whole}.{digits(dice, dice.choice([1, 1, 2, 2, 3, 4]))}"
        case "grouped":
            text = f"{int(digits(dice, dice.randint(4, 9))):,}"
        case _:
            text = f"{int(digits(dice, dice.randint(3, 11))):,}.{digits(dice, 2)}"
    return text.translate(str.maketrans(".,", ",.")) if dice.chance(0.06) else text


def _series(dice: Dice) -> str:
    """Only a space tells two numbers from one, so it must be seen and not guessed."""
    gap = dice.pick({", ": 6, ",": 1.5, " ": 2, ". ": 1, ": ": 1, "; ": 0.5, " - ": 1, " → ": 0.6})
    numbers = (
        integer(dice, 4) if dice.chance(0.7) else quantity(dice)
        for _ in range(dice.choice([2, 2, 3]))
    )
    return gap.join(numbers)


def number(dice: Dice) -> str:
    """A number with its signs and units, several in a row, a date, or an address."""
    kinds = {"game": 26, "bare": 22, "prefix": 17, "unit": 19, "date": 6, "dotted": 3, "other": 7}
    match dice.pick(kinds | {"series": 12}):
        case "series":
            return _series(dice)
        case "game":
            return game_number(dice)
        case "bare":
            return quantity(dice)
        case "prefix":
            return dice.choice(PREFIXES) + quantity(dice)
        case "unit":
            value = quantity(dice) if dice.chance(0.5) else integer(dice, 3)
            return dice.choice(["", "", "", "", "+", "-"]) + value + dice.choice(UNITS)
        case "date":
            day = [f"{dice.randint(1, 12):02}", f"{dice.randint(1, 31):02}"]
            parts = [str(dice.randint(1970, 2050)), *day][:: dice.choice([1, -1])]
            return dice.choice("-/.").join(parts) + dice.choice(["", "", " " + _timer(dice)])
        case "dotted":
            return ".".join(integer(dice, 3) for _ in range(dice.randint(3, 4)))
    hexadecimal = "".join(dice.choices("0123456789abcdef", k=dice.randint(4, 8)))
    return dice.choice(
        [
            f"({quantity(dice)})",
            f"[{integer(dice, 2)}]",
            _timer(dice) + dice.choice([" → ", "→", " - ", "–", "~"]) + _timer(dice),
            f"{dice.randint(1, 12)}:{digits(dice, 2)} {dice.choice(['AM', 'PM'])}",
            dice.choice(["", "0x", "#"]) + dice.choice([hexadecimal, hexadecimal.upper()]),
            f"{integer(dice, 4)}{dice.choice('x×')}{integer(dice, 4)}",
            dice.choice("+-+=<>%?"),
        ]
    )
