import subprocess
import sys
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np
import pytest
import torch
from sklearn.metrics.pairwise import cosine_similarity

from marutsuke.engine.models import encoder, frozen
from marutsuke.engine.models.encoder import default_encoder
from marutsuke.engine.models.encoding import Encoding
from marutsuke.engine.models.pretrained import load
from marutsuke.engine.scoring import Runtime
from tests.tiny_models import answers, save_bert

UNCACHED = Runtime("cpu")


def embed(*arguments):
    return np.stack([encoding.mean for encoding in encoder.embed(*arguments)])


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_bert(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def cached(tmp_path):
    return Runtime("cpu", tmp_path / "embeddings")


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the model."""
    texts, encode = [], encoder._encode
    monkeypatch.setattr(encoder, "_encode", lambda t, *rest: texts.extend(t) or encode(t, *rest))
    return texts


def test_the_default_encoder_knows_a_paraphrase():
    texts = ["Plants need sunlight.", "A flower cannot grow in the dark.", "The tax was raised."]
    vectors = embed(texts, default_encoder("en"), UNCACHED)
    similarity = cosine_similarity(vectors)
    assert (vectors.shape, vectors.dtype) == ((3, 384), np.float32)
    assert similarity[0, 1] > similarity[0, 2] + 0.3


@pytest.mark.parametrize(("quantised", "likeness"), [(True, 0.97), (False, 0.999)])
def test_an_encoding_is_what_transformers_gives_for_the_text_alone(
    monkeypatch, quantised, likeness
):
    monkeypatch.setattr(frozen, "can_quantise", lambda _: quantised)
    name, texts = default_encoder("en"), ["Osmosis.", "", "Water crosses the membrane. " * 9]
    pretrained = load(name, torch.device("cpu"))
    for text, found in zip(texts, encoder.embed(texts, name, UNCACHED), strict=True):
        inputs = pretrained.tokenizer(text, return_tensors="pt")
        layers = pretrained.model(**inputs, output_hidden_states=True).hidden_states
        exact = Encoding.of(torch.cat([layers[3], layers[6]]).detach().numpy())
        assert cosine_similarity([found.mean], [exact.mean]) > likeness
        by_token = cosine_similarity(found.token_vectors(), exact.token_vectors()).diagonal()
        assert by_token.mean() > likeness**3


def test_an_encoding_does_not_depend_on_its_neighbours():
    name, texts = default_encoder("en"), ["Osmosis.", "!!! 9999 !!!", "Water crosses it."]
    [alone], [together, *_] = (encoder.embed(some, name, UNCACHED) for some in (texts[:1], texts))
    np.testing.assert_array_equal(alone.mean, together.mean)
    np.testing.assert_array_equal(alone.tokens, together.tokens)


def test_two_bits_keep_a_token_s_direction_despite_a_huge_value():
    states = np.random.default_rng(0).normal(size=(1, 20, 255))
    states[:, :, 0] = 40
    kept = Encoding.of(states).token_vectors()[:, 1:255]
    assert cosine_similarity(kept, states[0, :, 1:]).diagonal().min() > 0.9


def test_the_cache_gives_each_text_its_own_tokens(tiny, cached):
    texts, _ = answers(20)
    fresh = encoder.embed(texts, tiny, cached)
    for again, first in zip(encoder.embed(texts[::3], tiny, cached), fresh[::3], strict=True):
        np.testing.assert_array_equal(again.tokens, first.tokens)


def test_the_end_of_a_long_answer_counts(tiny):
    light, water = embed(["leaf " * 200 + word for word in ("light", "water")], tiny, UNCACHED)
    assert np.abs(light - water).max() > 1e-3


def test_cancelled_work_resumes_where_it_stopped(tiny, cached, encoded):
    texts, _ = answers(600)

    def cancel_halfway(share):
        if share > 0.5:
            raise CancelledError

    with pytest.raises(CancelledError):
        embed(texts, tiny, cached, cancel_halfway)
    assert 0 < len(encoded) < 600
    vectors = embed([*texts, *texts[:5]], tiny, cached)
    assert sorted(encoded) == sorted(texts)
    assert len(list(cached.embeddings.glob("*/*"))) == 3
    np.testing.assert_allclose(vectors[:600], embed(texts, tiny, UNCACHED), atol=1e-5)


def test_answers_that_arrive_one_by_one_share_files(tiny, cached, encoded):
    texts, _ = answers(100)
    vectors = np.concatenate([embed([text], tiny, cached) for text in texts])
    assert len(list(cached.embeddings.glob("*/*"))) < 25
    np.testing.assert_array_equal(embed(texts, tiny, cached), vectors)
    assert len(encoded) == 100


def test_several_writers_share_a_cache(tiny, cached):
    texts, _ = answers(60)
    expected = embed(texts, tiny, UNCACHED)

    def one_by_one(_):
        return np.concatenate([embed([text], tiny, cached) for text in texts])

    with ThreadPoolExecutor(3) as writers:
        for vectors in writers.map(one_by_one, range(3)):
            np.testing.assert_allclose(vectors, expected, atol=1e-5)


def test_a_damaged_file_is_encoded_again(tiny, cached):
    before = embed(["leaf"], tiny, cached)
    [path] = cached.embeddings.glob("*/*")
    path.write_bytes(path.read_bytes()[:20])
    np.testing.assert_array_equal(embed(["leaf"], tiny, cached), before)


def test_a_model_replaced_in_its_folder_gives_new_vectors(tmp_path, cached):
    before = embed(["leaf"], save_bert(tmp_path / "model"), cached)
    after = embed(["leaf"], save_bert(tmp_path / "model", seed=1), cached)
    assert not np.allclose(before, after)


def test_cached_texts_need_no_torch(tiny, cached):
    embed(["leaf"], tiny, cached)
    script = """
import pathlib, sys
from marutsuke.engine.models.encoder import Runtime, embed
print(embed(["leaf"], sys.argv[1], Runtime("cpu", pathlib.Path(sys.argv[2])))[0].mean.shape)
print("torch" in sys.modules)
"""
    command = [sys.executable, "-c", script, tiny, cached.embeddings]
    assert subprocess.check_output(command, text=True).splitlines() == ["(32,)", "False"]
