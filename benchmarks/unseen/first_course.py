"""Twenty homework questions in plain Python for a first programming course."""

import numpy as np


def _int(rng: np.random.Generator, low: int, high: int) -> int:
    return int(rng.integers(low, high + 1))


def _pick(rng: np.random.Generator, options: list[str]) -> str:
    return options[_int(rng, 0, len(options) - 1)]


def _rarely(rng: np.random.Generator) -> bool:
    return bool(rng.random() < 0.1)


_WORDS = ["the", "bus", "is", "late", "a", "yellow", "zebra", "market", "opens", "today", "box"]


def checkout_total(prices: dict[str, int], basket: list[str]) -> int:
    """Return the cost of the basket in cents under a three-for-two offer.

    Every third unit of the same item is free, wherever it lies in the basket. Items that
    are not in prices are ignored. An empty basket costs 0.
    """
    total = 0
    for item, price in prices.items():
        count = basket.count(item)
        total += (count - count // 3) * price
    return total


def inputs_for_checkout_total(rng: np.random.Generator) -> tuple[object, ...]:
    items = ["tea", "rice", "soap", "milk"][: _int(rng, 2, 4)]
    prices = {item: _int(rng, 40, 400) for item in items}
    basket = [] if _rarely(rng) else [_pick(rng, items) for _ in range(_int(rng, 3, 14))]
    if _rarely(rng):
        basket.insert(_int(rng, 0, len(basket)), "leaflet")
    return prices, basket


def arrival_time(departure: str, minutes: int) -> str:
    """Return the time "HH:MM" at which a train leaving at departure ("HH:MM") arrives.

    The journey takes minutes (0 or more). Use the 24-hour clock, with two digits for each
    part. The clock wraps round at midnight, which is written "00:00".
    """
    hours, mins = departure.split(":")
    total = (int(hours) * 60 + int(mins) + minutes) % 1440
    return f"{total // 60:02d}:{total % 60:02d}"


def inputs_for_arrival_time(rng: np.random.Generator) -> tuple[object, ...]:
    hours, mins = _int(rng, 4, 21), _int(rng, 0, 59)
    minutes = _int(rng, 0, 240)
    if _rarely(rng):
        minutes = 1440 - hours * 60 - mins + _int(rng, 0, 2) * 47
    return f"{hours:02d}:{mins:02d}", minutes


def longest_warming(readings: list[int]) -> int:
    """Return the number of readings in the longest strictly rising run of neighbours.

    Equal neighbours end a run. A single reading is a run of 1. An empty list gives 0.
    """
    best = run = 0
    for i, value in enumerate(readings):
        run = run + 1 if i > 0 and value > readings[i - 1] else 1
        best = max(best, run)
    return best


def inputs_for_longest_warming(rng: np.random.Generator) -> tuple[object, ...]:
    size = _int(rng, 0, 1) if _rarely(rng) else _int(rng, 4, 12)
    return ([_int(rng, 10, 28) for _ in range(size)],)


def pack_row(tiles: str) -> str:
    """Shorten a row of game tiles (capital letters): "GGGWSS" becomes "G3WS2".

    Each run of equal letters becomes the letter and then the length of the run. A run of
    length 1 is just the letter. An empty row gives "".
    """
    packed = ""
    start = 0
    for i in range(1, len(tiles) + 1):
        if i == len(tiles) or tiles[i] != tiles[start]:
            packed += tiles[start] + (str(i - start) if i - start > 1 else "")
            start = i
    return packed


def inputs_for_pack_row(rng: np.random.Generator) -> tuple[object, ...]:
    runs = 0 if _rarely(rng) else _int(rng, 2, 6)
    return ("".join(_pick(rng, list("GWSRT")) * _int(rng, 1, 5) for _ in range(runs)),)


def shift_message(text: str, key: int) -> str:
    """Move each letter of ASCII text key places along the alphabet, wrapping from z to a.

    Capitals stay capitals, small letters stay small, and other characters are unchanged.
    The key may also be negative, zero, or more than 26.
    """
    result = ""
    for char in text:
        if char.isalpha():
            base = ord("A") if char.isupper() else ord("a")
            char = chr(base + (ord(char) - base + key) % 26)
        result += char
    return result


def inputs_for_shift_message(rng: np.random.Generator) -> tuple[object, ...]:
    text = " ".join(_pick(rng, _WORDS) for _ in range(_int(rng, 2, 5)))
    if rng.random() < 0.7:
        text = text.capitalize() + _pick(rng, [".", "!", " at 9?"])
    return text, _int(rng, -60, 60) if rng.random() < 0.2 else _int(rng, 1, 25)


def league_points(matches: list[tuple[str, str, int, int]]) -> dict[str, int]:
    """Return each team's points, from matches (home, away, home goals, away goals).

    A win earns 3, a draw 1 each, a loss 0. Every team that played is in the result, even
    with 0 points. No matches gives {}.
    """
    points: dict[str, int] = {}
    for home, away, scored, conceded in matches:
        for team, lead in ((home, scored - conceded), (away, conceded - scored)):
            points[team] = points.get(team, 0) + (3 if lead > 0 else 1 if lead == 0 else 0)
    return points


def inputs_for_league_points(rng: np.random.Generator) -> tuple[object, ...]:
    teams = ["Reds", "Blues", "Greens", "Golds"]
    matches = []
    for _ in range(0 if _rarely(rng) else _int(rng, 3, 9)):
        order = [teams[int(i)] for i in rng.permutation(4)]
        matches.append((order[0], order[1], _int(rng, 0, 3), _int(rng, 0, 3)))
    return (matches,)


def give_change(price: int, paid: int) -> list[int] | None:
    """Return the fewest coins that make the change, largest first.

    Amounts are in cents. The till has plenty of coins of 100, 50, 20, 10, 5, 2 and 1.
    Exact payment gives []. If too little was paid, return None.
    """
    if paid < price:
        return None
    owed = paid - price
    coins = []
    for coin in (100, 50, 20, 10, 5, 2, 1):
        while owed >= coin:
            coins.append(coin)
            owed -= coin
    return coins


def inputs_for_give_change(rng: np.random.Generator) -> tuple[object, ...]:
    price = _int(rng, 50, 900)
    if _rarely(rng):
        return price, price
    return price, price - _int(rng, 1, 40) if _rarely(rng) else price + _int(rng, 1, 380)


def check_digit(code: str) -> int:
    """Return the check digit for a shop barcode, given as a non-empty string of digits.

    Multiply the digits by 3, 1, 3, 1, ... starting from the RIGHT, and add them up. The
    check digit is what must be added to reach a multiple of 10: 0 if the sum is one already.
    """
    total = 0
    for place, digit in enumerate(reversed(code)):
        total += int(digit) * (3 if place % 2 == 0 else 1)
    return -total % 10


def inputs_for_check_digit(rng: np.random.Generator) -> tuple[object, ...]:
    return ("".join(str(_int(rng, 0, 9)) for _ in range(_int(rng, 5, 12))),)


def prime_factors(n: int) -> list[int]:
    """Return the prime factors of n (1 or more), smallest first, with repeats.

    For example 12 gives [2, 2, 3]. A prime gives a list of itself, and 1 gives [].
    """
    factors = []
    divisor = 2
    while n > 1:
        if n % divisor == 0:
            factors.append(divisor)
            n //= divisor
        else:
            divisor += 1
    return factors


def inputs_for_prime_factors(rng: np.random.Generator) -> tuple[object, ...]:
    return (_int(rng, 1, 3) if _rarely(rng) else _int(rng, 4, 40) * _int(rng, 1, 24),)


def sensor_means(table: list[list[float | None]]) -> list[float | None]:
    """Return the mean of each column of a table of lab readings, without rounding.

    There is at least one row, and all rows have the same length. None marks a missing
    reading, which is left out. A column with no readings at all has the mean None.
    """
    means: list[float | None] = []
    for column in zip(*table, strict=False):
        present = [value for value in column if value is not None]
        means.append(sum(present) / len(present) if present else None)
    return means


def inputs_for_sensor_means(rng: np.random.Generator) -> tuple[object, ...]:
    rows, columns = _int(rng, 2, 5), _int(rng, 2, 4)
    table: list[list[float | None]] = [
        [None if _rarely(rng) else _int(rng, 0, 60) / 2 for _ in range(columns)]
        for _ in range(rows)
    ]
    if _rarely(rng):
        dead = _int(rng, 0, columns - 1)
        for row in table:
            row[dead] = None
    return (table,)


def mines_near(board: list[list[int]], row: int, col: int) -> int:
    """Return how many of the up to eight squares around board[row][col] hold a mine.

    The board is a rectangle of 1 (mine) and 0 (clear), and does not wrap at its edges.
    The square is always on the board. If it holds a mine itself, return -1.
    """
    if board[row][col] == 1:
        return -1
    count = 0
    for r in range(max(0, row - 1), min(len(board), row + 2)):
        for c in range(max(0, col - 1), min(len(board[0]), col + 2)):
            count += board[r][c]
    return count


def inputs_for_mines_near(rng: np.random.Generator) -> tuple[object, ...]:
    rows, cols = _int(rng, 4, 6), _int(rng, 4, 6)
    board = [[int(rng.random() < 0.4) for _ in range(cols)] for _ in range(rows)]
    margin = int(rng.random() < 0.5)
    row, col = _int(rng, margin, rows - 1 - margin), _int(rng, margin, cols - 1 - margin)
    board[row][col] = int(_rarely(rng))
    return board, row, col


def parcel_weight(box: list[object]) -> int:
    """Return the weight in grams of a box, given as a list of what it holds.

    Each entry is the weight of an item (an int) or another box (a list), to any depth.
    Every box, the outer one too, itself weighs 10 grams, even when it is empty.
    """
    total = 10
    for entry in box:
        if isinstance(entry, list):
            total += parcel_weight(entry)
        elif isinstance(entry, int):
            total += entry
    return total


def _box(rng: np.random.Generator, depth: int) -> list[object]:
    size = 0 if rng.random() < 0.06 else _int(rng, 2, 4)
    return [
        _box(rng, depth - 1) if depth and rng.random() < 0.4 else _int(rng, 5, 300)
        for _ in range(size)
    ]


def inputs_for_parcel_weight(rng: np.random.Generator) -> tuple[object, ...]:
    return (_box(rng, 3),)


def ways_to_score(points: int) -> int:
    """Return how many sequences of shots worth 1, 2 or 3 add up to exactly points.

    Order matters, so 3 points can be scored in 4 ways. There is 1 way to score 0 points,
    and there are 0 ways to score a negative number. points is at most 15.
    """
    if points < 0:
        return 0
    if points == 0:
        return 1
    return sum(ways_to_score(points - shot) for shot in (1, 2, 3))


def inputs_for_ways_to_score(rng: np.random.Generator) -> tuple[object, ...]:
    return (_int(rng, -2, 0) if rng.random() < 0.15 else _int(rng, 1, 15),)


def next_bus(times: list[int], now: int) -> int:
    """Return the index of the first bus that leaves at or after now. Try binary search.

    times holds different departure times, in minutes, in rising order. If every bus has
    gone, or there are none, return -1.
    """
    low, high = 0, len(times)
    while low < high:
        middle = (low + high) // 2
        if times[middle] < now:
            low = middle + 1
        else:
            high = middle
    return low if low < len(times) else -1


def inputs_for_next_bus(rng: np.random.Generator) -> tuple[object, ...]:
    size = 0 if rng.random() < 0.05 else _int(rng, 4, 12)
    times = sorted({_int(rng, 360, 1200) for _ in range(size)})
    if times and rng.random() < 0.15:
        return times, times[_int(rng, 0, len(times) - 1)]
    return times, _int(rng, 360, 1200)


def brackets_match(formula: str) -> bool:
    """Say whether the brackets (), [] and {} in a formula are properly paired and nested.

    Other characters are ignored. A formula without brackets, even an empty one, is fine.
    """
    opener = {")": "(", "]": "[", "}": "{"}
    stack = []
    for char in formula:
        if char in "([{":
            stack.append(char)
        elif char in opener and (not stack or stack.pop() != opener[char]):
            return False
    return not stack


def inputs_for_brackets_match(rng: np.random.Generator) -> tuple[object, ...]:
    if _rarely(rng):
        return (_pick(rng, ["", "x+1", "7"]),)
    text = "x"
    for _ in range(_int(rng, 1, 4)):
        left, right = list(_pick(rng, ["()", "[]", "{}"]))
        text = f"{left}{text}+2{right}" if rng.random() < 0.65 else f"{text}*{left}y{right}"
    chars = list(text)
    spots = [i for i, char in enumerate(chars) if char in "()[]{}"]
    first, second = (spots[int(i)] for i in rng.permutation(len(spots))[:2])
    chance = rng.random()
    if chance < 0.25:
        chars[first], chars[second] = chars[second], chars[first]
    elif chance < 0.5:
        del chars[first]
    return ("".join(chars),)


def top_word(review: str) -> str:
    """Return the most frequent word of a review, in small letters.

    Words are separated by spaces, and hold only letters. Case is ignored. In a tie, return
    the word that comes first in the alphabet. With no words, return "".
    """
    counts: dict[str, int] = {}
    for word in review.lower().split():
        counts[word] = counts.get(word, 0) + 1
    return min(counts, key=lambda word: (-counts[word], word), default="")


def inputs_for_top_word(rng: np.random.Generator) -> tuple[object, ...]:
    if _rarely(rng):
        return (_pick(rng, ["", " "]),)
    pool = [_WORDS[int(i)] for i in rng.permutation(len(_WORDS))[:4]]
    words = [_pick(rng, pool + pool[:1]) for _ in range(_int(rng, 5, 13))]
    return (" ".join(word.title() if rng.random() < 0.25 else word for word in words),)


def wrap_notice(text: str, width: int) -> list[str]:
    """Break a notice into lines of at most width characters, filling each line in turn.

    Words are separated by single spaces, and lines neither start nor end with a space.
    A word longer than width goes whole on a line of its own. An empty text gives [].
    """
    lines: list[str] = []
    for word in text.split():
        if lines and len(lines[-1]) + 1 + len(word) <= width:
            lines[-1] += " " + word
        else:
            lines.append(word)
    return lines


def inputs_for_wrap_notice(rng: np.random.Generator) -> tuple[object, ...]:
    words = [_pick(rng, _WORDS) for _ in range(0 if _rarely(rng) else _int(rng, 4, 12))]
    if _rarely(rng):
        words.insert(_int(rng, 0, 1), "telecommunications")
    return " ".join(words), _int(rng, 8, 16)


def to_base(number: int, base: int) -> str:
    """Write a whole number (0 or more) in a base from 2 to 16, with no leading zeros.

    The digits after 9 are the capitals A to F. Zero is written "0".
    """
    digits = ""
    while number > 0:
        digits = "0123456789ABCDEF"[number % base] + digits
        number //= base
    return digits or "0"


def inputs_for_to_base(rng: np.random.Generator) -> tuple[object, ...]:
    return 0 if _rarely(rng) else _int(rng, 1, 3000), _int(rng, 2, 16)


def score_guess(secret: str, guess: str) -> tuple[int, int]:
    """Score a guess in a code-breaking game: return the tuple (exact, near).

    Both are strings of colour letters, of the same length, and colours may repeat. exact
    counts right colours in the right place, and near counts right colours in a wrong
    place. Each peg of either string is matched at most once, and exact matches come first.
    """
    exact = sum(a == b for a, b in zip(secret, guess, strict=False))
    shared = sum(min(secret.count(colour), guess.count(colour)) for colour in set(guess))
    return exact, shared - exact


def inputs_for_score_guess(rng: np.random.Generator) -> tuple[object, ...]:
    size = _int(rng, 4, 5)
    secret, guess = ("".join(_pick(rng, list("RGBYOP")) for _ in range(size)) for _ in range(2))
    return secret, secret if rng.random() < 0.05 else guess


def busy_periods(bookings: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Merge a room's bookings (start, end), given in any order, into busy periods.

    Each start is before its end. Bookings that overlap, or just touch, are merged. Return
    (start, end) tuples in order of time. No bookings gives [].
    """
    periods: list[tuple[int, int]] = []
    for start, end in sorted(bookings):
        if periods and start <= periods[-1][1]:
            periods[-1] = (periods[-1][0], max(periods[-1][1], end))
        else:
            periods.append((start, end))
    return periods


def inputs_for_busy_periods(rng: np.random.Generator) -> tuple[object, ...]:
    starts = [5 * _int(rng, 96, 190) for _ in range(0 if _rarely(rng) else _int(rng, 3, 7))]
    return ([(start, start + 15 * _int(rng, 1, 8)) for start in starts],)
