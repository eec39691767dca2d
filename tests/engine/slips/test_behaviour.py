from marutsuke.engine.slips.behaviour import Choice, Spot, changes_of_mind, symbols_by_item


def test_each_item_sees_the_looks_from_its_own_place_and_time():
    choices = [Choice(2000, "a", "a0"), Choice(3000, "a", "a1"), Choice(6000, "b", "b1")]
    looks = [
        (500, Spot()),
        (1500, Spot("a", "a0")),
        (2500, Spot("a", "a1")),
        (3500, Spot("b")),
        (4500, Spot("b", "b1")),
        (4600, Spot("an item since removed")),
    ]
    assert symbols_by_item(["a", "b", "not asked"], choices, looks) == {
        "a": ["NT", "EB", "EA", "+SQ"],
        "b": ["-NQ", "P", "EA"],
    }


def test_only_giving_up_a_level_that_was_held_is_a_change_of_mind():
    def changes(*pressed, every=1000):
        return changes_of_mind([Choice(every * n, key[0], key) for n, key in enumerate(pressed)])

    assert changes("a0", "a0", "b1", "a1", "a0") == 2
    assert changes("a0", "a1", "a2", every=200) == 0
