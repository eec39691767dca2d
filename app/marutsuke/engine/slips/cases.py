"""From an annotator's work on a text to the features of the paper's Table 4."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from marutsuke.engine.slips.annotations import Annotation, Decision, Span
from marutsuke.engine.slips.detectors import Case
from marutsuke.engine.slips.symbols import MARGIN_MS, Kind, Period, Place, ngrams, symbol
from marutsuke.engine.tokens import normalise

_CONTENT = {"名詞", "代名詞", "動詞", "形容詞", "形状詞"}
_AUXILIARY = {"非自立可能", "助動詞語幹"}


class _Word(NamedTuple):
    lemma: str
    part_of_speech: str = ""
    content: bool = True


def cases_of(annotation: Annotation, margin: float = MARGIN_MS) -> Iterator[Case]:
    words = _words_by_token(annotation)
    sequences = symbols_of(annotation, margin)
    for decision, symbols in zip(annotation.decisions, sequences, strict=True):
        yield Case(
            wrong=decision.chosen not in decision.right,
            seconds=(decision.end - decision.start) / 1000,
            ling=_ling(decision, words),
            gaze=ngrams(symbols),
        )


def symbols_of(annotation: Annotation, margin: float = MARGIN_MS) -> Iterator[list[str]]:
    """Each decision's sequence. A fixation on neither a target nor a candidate has no symbol."""
    looks = sorted(
        ((each.at, each.token) for each in annotation.fixations if each.token is not None),
        key=lambda look: look[0],
    )
    others: dict[int, Kind] = {}
    others |= dict.fromkeys(_tokens(annotation.candidates), "B")
    others |= dict.fromkeys(_tokens(annotation.targets), "Q")

    def place(token: int) -> Place:
        return Place(annotation.sentence_of[token], token)

    def kind_of(token: int, decision: Decision) -> Kind | None:
        if token in range(*decision.target):
            return "P"
        return "A" if token in range(*decision.chosen) else others.get(token)

    for decision in annotation.decisions:
        yield [
            phase + symbol(kind, place(token), place(decision.target[0]))
            for phase, token in Period(decision.start, decision.end).looks(looks, margin)
            if (kind := kind_of(token, decision))
        ]


def _tokens(spans: Sequence[Span]) -> Iterator[int]:
    return (token for span in spans for token in range(*span))


def _ling(decision: Decision, words: Sequence[list[_Word]]) -> dict[str, float]:
    target, chosen = (
        [word for token in range(*span) for word in words[token]]
        for span in (decision.target, decision.chosen)
    )
    parts = {word.part_of_speech for word in target}
    return {
        f"label={decision.label}": 1,
        "is_verb": "動詞" in parts,
        "is_adj": not parts.isdisjoint({"形容詞", "形状詞"}),
        f"target={_head(target)}": 1,
        f"chosen={_head(chosen)}": 1,
    }


def _head(words: Sequence[_Word]) -> str:
    """The last content word's lemma, or failing that the first word's."""
    lemmas = [word.lemma for word in words if word.content] or [word.lemma for word in words[:1]]
    return lemmas[-1] if lemmas else ""


def _words_by_token(annotation: Annotation) -> list[list[_Word]]:
    if annotation.language.startswith("ja"):
        return [words for sentence in annotation.tokens for words in _morphemes(sentence)]
    return [[_Word(normalise(token))] for sentence in annotation.tokens for token in sentence]


def _morphemes(tokens: Sequence[str]) -> list[list[_Word]]:
    """Those that overlap each token. Sentences are analysed whole, whoever tokenised them."""
    owners = [number for number, token in enumerate(tokens) for _ in token]
    found: list[list[_Word]] = [[] for _ in tokens]
    end = 0
    for node in _tagger()("".join(tokens)):
        start = end + len(node.white_space)
        end = start + len(node.surface)
        tags = node.feature
        content = tags.pos1 in _CONTENT and tags.pos2 not in _AUXILIARY
        for owner in dict.fromkeys(owners[start:end]):
            found[owner].append(_Word(tags.lemma or node.surface, tags.pos1, content))
    return found


@cache
def _tagger() -> Any:
    import fugashi

    return fugashi.Tagger()
