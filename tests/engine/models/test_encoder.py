import subprocess
import sys
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np
import pytest
import torch
from sklearn.metrics.pairwise import cosine_similarity

from marutsuke.engine.models import encoder, pooling
from marutsuke.engine.models.encoder import default_encoder, embed
from marutsuke.engine.models.pretrained import load
from marutsuke.engine.scoring import Runtime
from tests.tiny_models import answers, save_bert

UNCACHED = Runtime("cpu")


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


@pytest.mark.parametrize("packed", [True, False])
def test_a_vector_is_what_transformers_gives_for_the_text_alone(monkeypatch, packed):
    monkeypatch.setattr(pooling, "can_pack", lambda _: packed)
    name, texts = default_encoder("en"), ["Osmosis.", "", "Water crosses the membrane. " * 9]
    pretrained = load(name, torch.device("cpu"))
    for text, vector in zip(texts, embed(texts, name, UNCACHED), strict=True):
        alone = pretrained.model(**pretrained.tokenizer(text, return_tensors="pt"))
        assert vector == pytest.approx(alone.last_hidden_state[0].mean(0).tolist(), abs=1e-5)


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
print(embed(["leaf"], sys.argv[1], Runtime("cpu", pathlib.Path(sys.argv[2]))).shape)
print("torch" in sys.modules)
"""
    command = [sys.executable, "-c", script, tiny, cached.embeddings]
    assert subprocess.check_output(command, text=True).splitlines() == ["(1, 32)", "False"]
