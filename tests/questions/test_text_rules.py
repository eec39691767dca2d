import unicodedata

import pytest

from marutsuke.questions.text_rules import TextRule, length_of
from marutsuke.questions.wording import rule_words


@pytest.mark.parametrize(
    ("text", "characters", "letters"),
    [
        ("「きょう」は、晴れ。", 10, 6),
        (unicodedata.normalize("NFD", "がぎぐ"), 3, 3),
        ("ｶﾞｽ", 2, 2),
        ("葛\U000e0100と𠮷", 3, 3),
        ("㍿と℃", 3, 3),  # NFKC would make seven of these.
        ("\ufeff\u3000 水が\r\n凍る\u200b \n", 4, 4),
        ("水 が\u3000", 3, 2),
        ("スーパー", 4, 4),
    ],
)
def test_characters_are_counted_as_on_squared_paper(text, characters, letters):
    assert (length_of(text), length_of(text, "letters")) == (characters, letters)


def test_words_are_what_spaces_separate_but_a_dash_is_none():
    assert length_of("It doesn't freeze — it's\n“well-mixed”, at 4 °C.", "words") == 8


def test_a_limit_may_be_met_exactly():
    over, under = TextRule("max_length", 1, length=3), TextRule("min_length", 1, length=3)
    texts = ["あい", "あいう", "あいうえ"]
    assert [over.is_broken_by(text) for text in texts] == [False, False, True]
    assert [under.is_broken_by(text) for text in texts] == [True, False, False]


@pytest.mark.parametrize("tail", ["", "。", "．", ".", "｡", "。 \u3000\n", "。」", "」。", " 。"])
def test_an_ending_is_found_before_the_full_stop(tail):
    rule = TextRule("ending", 1, endings=("から", "ため。"))
    assert not rule.is_broken_by(f"寒いから{tail}")
    assert not rule.is_broken_by(f"寒いため{tail}")
    assert rule.is_broken_by(f"寒いからだ{tail}")


def test_an_english_ending_is_a_whole_word_in_any_case():
    rule = TextRule("ending", 1, endings=("so",))
    texts = ["I think SO.", "so", "Me also."]
    assert [rule.is_broken_by(text) for text in texts] == [False, False, True]


def test_the_final_full_stop():
    lacks_one = TextRule("full_stop", 1).is_broken_by
    assert not any(map(lacks_one, ["寒い。", "寒い． ", "「寒い。」", "Cold."]))
    assert all(map(lacks_one, ["寒い", "寒い。雪だ", "寒い、", "寒い…"]))


def test_rules_in_words():
    assert rule_words(TextRule("max_length", "zero", 40)) == "Over 40 characters: 0 points"
    assert rule_words(TextRule("ending", 0.5, endings=("a", "b"))) == (
        "Does not end in “a” or “b”: −0.5"
    )
