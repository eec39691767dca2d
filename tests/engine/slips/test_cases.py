import json

import pytest

from marutsuke.engine.slips.annotations import Annotation, read_annotations
from marutsuke.engine.slips.cases import cases_of, symbols_of
from marutsuke.errors import InputError
from tests.engine.slips.simulated import annotation

PAPERS = "-WA -WQ -WB -WQ -WA P WA P +SB +SB +SQ +SB +SQ +SB"
TEXT = {
    "annotator": "A0",
    "tokens": [
        ["朝", "だ", "。"],
        ["先生", "は", "本", "を", "開いて", "読んでいた", "。"],
        ["生徒", "が", "詩", "を", "書く", "。"],
    ],
    "targets": [[7, 8], [8, 9], [14, 15]],
    "candidates": [[0, 1], [3, 4], [5, 6], [10, 11], [12, 13]],
    "decisions": [
        {
            "target": [8, 9],
            "label": "ガ",
            "chosen": [3, 4],
            "right": [[0, 1], [3, 4]],
            "start": 5000,
            "end": 6000,
        }
    ],
}


def looking(*looks):
    fixations = [{"at": at, "token": token} for at, token in looks]
    return Annotation.model_validate(TEXT | {"fixations": fixations})


def test_the_papers_example_is_rebuilt_from_fixations():
    before = [(4100, 3), (4300, 7), (4500, 5), (4700, 7), (4900, 3)]
    during = [(5000, 8), (5400, 3), (6000, 8)]
    after = [(6100, 10), (6250, 12), (6400, 14), (6550, 12), (6700, 14), (6900, 10)]
    beyond_the_margin, on_no_span = [(3900, 5), (7100, 8)], [(5200, 4), (5600, None)]
    work = looking(*after, *on_no_span, *during, *beyond_the_margin, *before)

    assert list(symbols_of(work)) == [PAPERS.split()]
    (case,) = cases_of(work)
    unigrams = {"-WA": 2, "-WQ": 2, "-WB": 1, "P": 2, "WA": 1, "+SB": 4, "+SQ": 2}
    once = "-WA -WQ,-WQ -WB,-WB -WQ,-WQ -WA,-WA P,P WA,WA P,P +SB,+SB +SB"
    assert case.gaze == unigrams | dict.fromkeys(once.split(","), 1) | {"+SB +SQ": 2, "+SQ +SB": 2}


def test_earlier_sentences_later_words_and_the_margin():
    work = looking((4500, 3), (5100, 0), (5200, 8))
    assert list(symbols_of(work, margin=100)) == [["NB", "P"]]
    work.decisions[0].target = (7, 8)
    assert list(symbols_of(work)) == [["-WA", "NB", "EQ"]]


def test_language_features_use_dictionary_forms():
    (case,) = cases_of(looking())
    assert (case.wrong, case.seconds) == (False, 1)
    assert {name for name, value in case.ling.items() if value} == {
        "label=ガ",
        "is_verb",
        "target=読む",
        "chosen=先生",
    }


@pytest.mark.parametrize(
    ("language", "tokens", "expected"),
    [
        ("ja", ["青い 空", "は", "とても", "広かった"], {"chosen=空", "target=広い", "is_adj"}),
        ("en", ["Skies", "are", "so", "WIDE"], {"chosen=skies", "target=wide"}),
    ],
)
def test_other_words_and_languages(language, tokens, expected):
    decision = TEXT["decisions"][0] | {"target": [3, 4], "chosen": [0, 1], "right": []}
    line = {"language": language, "tokens": [tokens], "decisions": [decision]}
    (case,) = cases_of(Annotation.model_validate(TEXT | line | {"targets": [], "candidates": []}))
    assert case.wrong
    assert {name for name, value in case.ling.items() if value} == {"label=ガ", *expected}


GOOD = json.dumps(annotation("A0", 1))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (GOOD[:-1], "Line 3: each line must be one whole JSON object"),
        ("[]", "Line 3: Input should be an object"),
        (GOOD, "Line 3 repeats line 1"),
        (GOOD.replace('"right"', '"rigth"'), r"Line 3: decisions\[0\].ri\w+: "),
        (GOOD.replace('"fixations"', '"fixation"'), "Line 3: fixation: Extra inputs"),
        (GOOD.replace("[[4, 5]]", "[[4, 4]]"), r"targets: \[4, 4\] is no span of the 7 tokens"),
        (GOOD.replace("[[0, 1]]", "[[0, 8]]"), r"decisions\[0\]: \[0, 8\] is no span"),
        (GOOD.replace('"token": 0', '"token": 7'), r"fixations\[1\].token: the last token is 6"),
        (GOOD.replace('"start": 0', '"start": 9000'), "it ends before it starts"),
        (GOOD.replace('"start": 0', '"start": NaN'), r"decisions\[0\].start: .* finite"),
    ],
)
def test_a_bad_line_is_named_with_its_fault(line, message):
    with pytest.raises(InputError, match=message):
        read_annotations(f"{GOOD}\r\n\r\n{line}\r\n")
