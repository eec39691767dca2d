from copy import deepcopy

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from marutsuke.engine.models import fine_tuning, packed, pooling
from marutsuke.engine.models.classifier import Classifier
from marutsuke.engine.models.fine_tuning import Schedule, batches, fine_tune, half_precision
from marutsuke.engine.models.pooling import vectors
from marutsuke.engine.models.pretrained import load
from marutsuke.errors import InputError
from tests.tiny_models import answers, save_bert

CPU = torch.device("cpu")


@pytest.mark.parametrize("tokens_at_once", [1024, 20])
def test_it_learns_what_a_plain_transformers_loop_learns(tmp_path, monkeypatch, tokens_at_once):
    monkeypatch.setattr(pooling, "CPU_TOKENS_AT_ONCE", tokens_at_once)
    name = save_bert(tmp_path, hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    pretrained, (texts, levels) = load(name, CPU), answers(16)
    unseen = ["unused water", "light leaf"]

    tuned = fine_tune(
        pretrained.model, pretrained.read(texts), levels[:, 0], 2, Schedule(8, 3e-3, 0)
    )

    torch.manual_seed(0)
    head = Classifier(pretrained.model, torch.tensor([0]), 2).head
    model = deepcopy(pretrained.model).train()
    optimiser = torch.optim.Adam([*model.parameters(), *head.parameters()], 3e-3)

    def plain(texts):
        inputs = pretrained.tokenizer(texts, padding=True, return_tensors="pt")
        return head(model(**inputs).last_hidden_state[:, 0])

    untrained = plain(unseen)
    for _ in range(8):
        optimiser.zero_grad()
        cross_entropy(plain(texts), torch.tensor(levels[:, 0])).backward()
        optimiser.step()
    assert (plain(unseen) - untrained).abs().max() > 0.01
    torch.testing.assert_close(tuned(pretrained.read(unseen)), plain(unseen), atol=1e-4, rtol=0)


def test_the_warm_model_is_left_as_it_was(tmp_path):
    pretrained, (texts, levels) = load(save_bert(tmp_path), CPU), answers(16)
    before = deepcopy(pretrained.model.state_dict())
    fine_tune(pretrained.model, pretrained.read(texts), levels[:, 0], 2, Schedule(1, 1e-2, 0))
    torch.testing.assert_close(pretrained.model.state_dict(), before, atol=0, rtol=0)
    assert not pretrained.model.training


def test_dropout_keeps_its_rate_and_mean_and_changes_every_time():
    torch.manual_seed(0)
    first, second = (packed._drop(torch.ones(300, 300), torch.nn.Dropout(0.1)) for _ in range(2))
    assert (first == 0).float().mean() == pytest.approx(0.1, abs=0.005)
    assert first.mean() == pytest.approx(1, abs=0.005)
    assert (first + second == 0).float().mean() == pytest.approx(0.01, abs=0.002)


@pytest.mark.parametrize("half", [torch.bfloat16, torch.float16])
def test_the_gpus_path_learns_when_run_on_the_cpu(tmp_path, monkeypatch, half):
    monkeypatch.setattr(fine_tuning, "half_precision", lambda _: half)
    for module in (fine_tuning, pooling):
        monkeypatch.setattr(module, "can_pack", lambda _: False)
    pretrained, (texts, levels) = load(save_bert(tmp_path), CPU), answers(200)
    read, types = pretrained.read(texts), set()
    dense = pretrained.model.encoder.layer[0].intermediate.dense
    dense.register_forward_hook(lambda _, __, output: types.add(output.dtype))

    tuned = fine_tune(pretrained.model, read[:160], levels[:160, 0], 2, Schedule(6, 3e-3, 0))

    assert types == {half}
    predicted = tuned.logits(vectors(tuned.encoder, read[160:])).argmax(axis=1)
    assert (predicted == levels[160:, 0]).mean() > 0.9


@pytest.mark.parametrize(
    ("device", "capability", "expected"),
    [("cuda", 9, torch.bfloat16), ("cuda", 7, torch.float16), ("mps", 0, None), ("cpu", 0, None)],
)
def test_precision_follows_the_device(monkeypatch, device, capability, expected):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (capability, 0))
    assert half_precision(torch.device(device)) is expected


def test_sorted_batches_hold_every_row_once_with_less_padding():
    rng = np.random.default_rng(0)
    lengths = rng.integers(5, 200, size=200)
    mixed, ordered = (batches(lengths, rng, by_length=flag) for flag in (False, True))

    def padding(epoch):
        return sum((lengths[batch].max() - lengths[batch]).sum() for batch in epoch)

    for epoch in (mixed, ordered):
        assert sorted(np.concatenate(epoch)) == list(range(200))
        assert sorted(map(len, epoch)) == [8] + [16] * 12
    assert padding(ordered) < padding(mixed) / 2


@pytest.mark.parametrize("settings", [(0, 1e-5, 0), (1, 0, 0), (1, np.nan, 0), (1, 1e-5, -1)])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError, match="epochs"):
        Schedule(*settings)
