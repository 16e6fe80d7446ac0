"""A class or a generator that is told to copy loses marks where it shares a list instead."""

import pytest
from authoring.courses import assignment
from marks import marked, share

from tightbound.grading.grader import Grader

PILE = '''
class Pile:
    """Holds cards. all() returns a new list of them, and the given list stays unchanged."""

    def __init__(self, cards):
        self.cards = list(cards)

    def put(self, card):
        self.cards.append(2 * card)

    def all(self):
        return self.cards[:]
'''
USED = """
def inputs_for_Pile(rng):
    return rng.integers(99, size=2).tolist(), rng.integers(99, size=3).tolist()


def use_Pile(Pile, given, more):
    pile = Pile(given)
    return [(pile.put(card), pile.all()) for card in more], given
"""
SHARING = {"list(cards)": "cards", "self.cards[:]": "self.cards"}


@pytest.mark.parametrize("copy", SHARING)
def test_a_shared_list_costs_a_convention_and_is_shown(tmp_path, copy):
    grader = Grader(assignment(tmp_path, PILE + USED, "Pile"))
    assert marked("Pile", PILE, grader).passed
    result = marked("Pile", PILE.replace(copy, SHARING[copy]), grader)
    assert share(result) == 0.75 and result.causes[0].id == "shared-with-the-caller"
    assert result.lines[0].code.endswith(SHARING[copy])


def test_it_is_free_where_students_are_not_told(tmp_path):
    untold = PILE.replace(PILE.split('"""')[1], "Holds cards. all() returns them.")
    grader = Grader(assignment(tmp_path, untold + USED, "Pile"))
    assert marked("Pile", untold.replace("self.cards[:]", "self.cards"), grader).passed


def test_it_is_free_where_the_reference_shares_too(tmp_path):
    sharing = PILE.replace("self.cards[:]", "self.cards")
    grader = Grader(assignment(tmp_path, sharing + USED, "Pile"))
    assert marked("Pile", sharing, grader).passed and marked("Pile", PILE, grader).passed


BATCHES = '''
import itertools


def batches(items, size):
    """A generator of the items in lists of `size`. The last may be shorter."""
    batch = []
    for item in items:
        batch.append(item)
        if len(batch) == size:
            yield batch
            batch = list()
    if batch:
        yield batch


def inputs_for_batches(rng):
    return rng.integers(20, size=rng.integers(13)).tolist(), int(rng.integers(1, 6))


def use_batches(batches, items, size):
    source = itertools.count()
    first = next(batches(source, size))
    return list(batches(iter(items), size)), first, next(source)
'''


def test_a_generator_that_is_given_an_iterator_and_refills_its_list(tmp_path):
    grader = Grader(assignment(tmp_path, BATCHES, "batches"))
    assert marked("batches", BATCHES, grader).passed
    refilling = marked("batches", BATCHES.replace("batch = list()", "batch.clear()"), grader)
    assert share(refilling) == 0.75
    slipping = marked("batches", BATCHES.replace("== size", "> size"), grader)
    assert share(slipping) == 0.5 and "> size" in slipping.lines[0].code
