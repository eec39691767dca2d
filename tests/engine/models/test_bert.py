from concurrent.futures import CancelledError
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, processors
from transformers import (
    BertJapaneseTokenizer,
    ModernBertConfig,
    ModernBertModel,
    PreTrainedTokenizerFast,
)

from marutsuke.engine import presets
from marutsuke.engine.models import item_model
from marutsuke.engine.models.bert import BertScorer
from marutsuke.engine.models.encoder import embed
from marutsuke.engine.models.pretrained import load
from marutsuke.engine.rubric import UNJUDGED, Item, Rubric
from marutsuke.engine.scoring import Pool, Runtime, ScorerChoice
from marutsuke.errors import InputError, ModelError
from tests.tiny_models import RUBRIC, SHAPE, SPECIAL, answers, save_bert

CPU = Runtime("cpu")
ONE_ITEM = Rubric((Item("score", (0, 1)),))
TEXTS, LEVELS = answers(260)
POOL = Pool(TEXTS, "en")


def first(count, levels=LEVELS):
    return np.where(np.arange(len(levels))[:, None] < count, levels, UNJUDGED)


@pytest.fixture(scope="module")
def choice(tmp_path_factory):
    tiny = save_bert(tmp_path_factory.mktemp("tiny"), window=10)
    return ScorerChoice("bert", encoder=tiny, epochs=6, learning_rate=3e-3)


@pytest.fixture(scope="module")
def quick(choice):
    return replace(choice, epochs=1)


@pytest.fixture(scope="module")
def trained(choice, tmp_path_factory):
    weights = tmp_path_factory.mktemp("models") / "1"
    return weights, BertScorer(choice, POOL, CPU, weights).score(RUBRIC, first(200))


def test_tuning_minilm_beats_the_majority_class():
    subjects = ["Plants", "Leaves", "Trees", "Flowers", "Weeds", "Ferns", "Crops", "Roses"]
    right = ["need light", "use the sun", "want daylight", "absorb sunshine"]
    wrong = ["eat soil", "are green", "have roots", "like music", "need no light", "hate the sun"]
    cases = list(product(subjects, right + wrong))
    cases = [cases[row] for row in np.random.default_rng(0).permutation(len(cases))]
    levels = np.array([[int(claim in right)] for _, claim in cases])
    choice = ScorerChoice("bert", encoder=presets.MINILM, epochs=5)

    scorer = BertScorer(choice, Pool([" ".join(case) for case in cases], "en"), CPU)
    predicted = scorer.score(ONE_ITEM, first(50, levels)).levels

    majority = max(levels[50:].mean(), 1 - levels[50:].mean())
    assert (predicted == levels)[50:].mean() > majority + 0.2


def test_each_item_is_learnt_and_a_fifth_is_held_out(trained):
    _, predictions = trained
    assert (predictions.levels == LEVELS)[200:].mean(axis=0).min() > 0.9
    assert (predictions.held_out[:200].sum(), predictions.held_out[200:].sum()) == (40, 0)
    assert (predictions.graded == (first(200) != UNJUDGED)).all()
    assert predictions.confidence[:, 1] == pytest.approx(predictions.probabilities[1].max(axis=1))


def test_held_out_grades_have_no_part_in_the_model_and_the_seed_fixes_it(quick):
    before = BertScorer(quick, POOL, CPU).score(RUBRIC, first(40))
    flipped = np.where(before.held_out[:, None], 1 - LEVELS, first(40))
    after = BertScorer(quick, POOL, CPU).score(RUBRIC, flipped)
    reseeded = BertScorer(replace(quick, seed=1), POOL, CPU).score(RUBRIC, first(40))
    assert (before.confidence == after.confidence).all()
    assert (before.confidence != reseeded.confidence).any()


def test_a_later_batch_is_scored_by_the_saved_model(choice, trained, monkeypatch):
    weights, earlier = trained
    monkeypatch.delattr(item_model, "fine_tune")
    rows = np.arange(259, 149, -1)
    scorer = BertScorer(choice, Pool([TEXTS[row] for row in rows], "en"), CPU, weights)

    later = scorer.score(RUBRIC, first(220)[rows])

    np.testing.assert_allclose(later.confidence, earlier.confidence[rows], atol=1e-5)
    assert (later.held_out == (earlier.held_out[rows] | ((rows >= 200) & (rows < 220)))).all()
    assert {path.suffix for path in weights.iterdir()} == {".json", ".safetensors"}


@pytest.mark.parametrize(("name", "confidence"), [("bert", "trust"), ("bert-gp", None)])
def test_the_other_confidences_are_surer_of_training_answers(choice, trained, name, confidence):
    weights, earlier = trained
    choice = replace(choice, name=name, confidence=confidence)
    pool = Pool([*TEXTS, "x y z " * 9], "en")

    predictions = BertScorer(choice, pool, CPU, weights).score(RUBRIC, RUBRIC.unjudged(261))

    assert (predictions.levels[:-1] == LEVELS)[200:].mean() > 0.9
    assert ((predictions.confidence >= 0) & (predictions.confidence <= 1)).all()
    sureness = predictions.total_confidence
    assert sureness[-1] < np.median(sureness[:200][~earlier.held_out[:200]])
    assert len(predictions.probabilities) == (2 if name == "bert" else 0)


def test_a_saved_model_is_refused_for_another_rubric_or_encoder(choice, trained, tmp_path):
    weights, _ = trained
    with pytest.raises(ModelError, match="other rubric"):
        BertScorer(choice, POOL, CPU, weights).score(ONE_ITEM, LEVELS[:, :1])
    other = replace(choice, encoder=save_bert(tmp_path, seed=1))
    with pytest.raises(ModelError, match="tuned from"):
        BertScorer(other, POOL, CPU, weights).score(RUBRIC, LEVELS)


def test_a_folder_that_is_no_saved_model_is_named(choice, tmp_path):
    with pytest.raises(ModelError, match="could not be read"):
        BertScorer(choice, POOL, CPU, tmp_path).score(RUBRIC, LEVELS)


def test_cancelling_leaves_no_files(quick, tmp_path):
    shares = []

    def cancel_in_the_second_item(share):
        shares.append(share)
        assert not (tmp_path / "1").exists()
        if share > 0.6:
            raise CancelledError

    with pytest.raises(CancelledError):
        BertScorer(quick, POOL, CPU, tmp_path / "1").score(
            RUBRIC, LEVELS, cancel_in_the_second_item
        )
    assert len(shares) > 13
    assert shares == sorted(shares)
    assert not list(tmp_path.iterdir())


def test_running_out_of_memory_leaves_no_files(quick, tmp_path, monkeypatch):
    monkeypatch.setattr(item_model, "fine_tune", lambda *_: torch.empty(2**58))
    with pytest.raises(ModelError, match="not enough memory"):
        BertScorer(quick, POOL, CPU, tmp_path / "1").score(RUBRIC, LEVELS)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["bert", "bert-gp"])
def test_equal_grades_claim_no_certainty(quick, name, tmp_path):
    graded = first(30, np.ones((260, 1), int))
    for _ in ("trained", "loaded"):
        scorer = BertScorer(replace(quick, name=name), POOL, CPU, tmp_path / "1")
        predictions = scorer.score(ONE_ITEM, graded)
        assert (predictions.levels == 1).all()
        assert (predictions.total_confidence == 0).all()


def test_each_item_learns_from_the_rows_graded_on_it(quick):
    graded = RUBRIC.unjudged(260)
    graded[:25, 0], graded[25:75, 1] = LEVELS[:25, 0], LEVELS[25:75, 1]
    held_out = BertScorer(quick, POOL, CPU).score(RUBRIC, graded).held_out
    assert (held_out[:25].sum(), held_out[25:75].sum()) == (5, 10)


def test_the_end_of_a_long_answer_counts(choice, trained):
    long = Pool(
        [f"the leaf makes food so the plant needs {word}" for word in ("light", "food")], "en"
    )
    predictions = BertScorer(choice, long, CPU, trained[0]).score(RUBRIC, RUBRIC.unjudged(2))
    with_light, without = predictions.probabilities[0][:, 1]
    assert with_light > without + 0.1


@pytest.mark.parametrize(
    ("change", "grades", "message"),
    [
        ({}, 19, "at least 20 graded answers, but “light” has 19"),
        ({"encoder": "none"}, 50, "needs an encoder"),
        ({"confidence": "variance"}, 50, "no confidence “variance”"),
    ],
)
def test_what_cannot_be_trained_is_refused(choice, change, grades, message):
    with pytest.raises(InputError, match=message):
        BertScorer(replace(choice, **change), POOL, CPU).score(RUBRIC, first(grades))


def test_the_defaults_are_the_papers():
    assert presets.default_bert("ja") == "tohoku-nlp/bert-base-japanese-v3"
    assert presets.default_learning_rate(presets.default_bert("ja")) == 1e-5


NOUNS = ["植物", "葉", "花", "木", "草", "森", "種", "根", "枝", "茎"]
NEEDS = ["日光", "音楽"]
VERBS = ["使う", "好む", "求める", "得る", "集める", "選ぶ"]
JAPANESE = [*SPECIAL, *NOUNS, *NEEDS, *VERBS, "は", "を"]


def save_like_tohoku(folder):
    (folder / "vocab.txt").write_text("\n".join(JAPANESE), encoding="utf-8")
    tokenizer = BertJapaneseTokenizer(
        str(folder / "vocab.txt"),
        word_tokenizer_type="mecab",
        mecab_kwargs={"mecab_dic": "unidic_lite"},
    )
    return save_bert(folder, tokenizer)


def save_like_ruri(folder):
    pieces = Tokenizer(models.Unigram([(piece, -1.0) for piece in JAPANESE], unk_id=1))
    pieces.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
    )
    PreTrainedTokenizerFast(tokenizer_object=pieces, pad_token="[PAD]").save_pretrained(folder)
    ids = {"pad": 0, "bos": 2, "cls": 2, "eos": 3, "sep": 3}
    torch.manual_seed(0)
    config = ModernBertConfig(
        vocab_size=len(JAPANESE), **SHAPE, **{f"{key}_token_id": id_ for key, id_ in ids.items()}
    )
    ModernBertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("save", [save_like_tohoku, save_like_ruri])
def test_the_japanese_presets_architectures_read_embed_and_learn(save, tmp_path):
    name = save(tmp_path)
    [[window]] = load(name, torch.device("cpu")).read(["植物は日光を使う"])
    assert " ".join(JAPANESE[token] for token in window) == "[CLS] 植物 は 日光 を 使う [SEP]"

    texts = [f"{noun}は{need}を{verb}" for noun, need, verb in product(NOUNS, NEEDS, VERBS)]
    together = embed([texts[0], "".join(texts)], name, CPU)
    np.testing.assert_allclose(together[0].mean, embed(texts[:1], name, CPU)[0].mean, atol=1e-5)

    levels = np.array([[int("日光" in text)] for text in texts])
    choice = ScorerChoice("bert", encoder=name, epochs=8, learning_rate=3e-3)
    for _ in ("trained", "loaded"):
        scorer = BertScorer(choice, Pool(texts, "ja"), CPU, tmp_path / "tuned")
        assert (scorer.score(ONE_ITEM, first(96, levels)).levels == levels)[96:].mean() > 0.9
