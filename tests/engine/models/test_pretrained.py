import socket
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from marutsuke.engine.models.pretrained import choose_device, enough_memory, load
from marutsuke.errors import ModelError
from tests.tiny_models import WORDS, save_bert

CPU = torch.device("cpu")


@pytest.mark.parametrize(
    ("gpus", "mps", "name", "expected"),
    [
        (0, False, "auto", "cpu"),
        (0, True, "auto", "mps"),
        (2, False, "auto", "cuda:0"),
        (2, False, "cuda", "cuda:0"),
        (2, False, "cuda:1", "cuda:1"),
        (2, True, "cpu", "cpu"),
    ],
)
def test_choosing_a_device(monkeypatch, gpus, mps, name, expected):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert choose_device(name) == torch.device(expected)


@pytest.mark.parametrize("name", ["cuda", "tpu"])
def test_a_missing_device_is_refused_with_the_choices(monkeypatch, name):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    with pytest.raises(ModelError, match=f"{name}.*auto, .*cpu"):
        choose_device(name)


def test_a_model_stays_warm(tmp_path):
    name = save_bert(tmp_path)
    assert load(name, CPU) is load(name, CPU)


def test_a_long_text_is_read_whole_in_even_windows(tmp_path):
    [windows] = load(save_bert(tmp_path, window=12), CPU).read(["leaf " * 20 + "water"])
    assert [len(window) for window in windows] == [9, 9, 9]
    assert {(WORDS[window[0]], WORDS[window[-1]]) for window in windows} == {("[CLS]", "[SEP]")}
    assert [WORDS[t] for window in windows for t in window[1:-1]] == ["leaf"] * 20 + ["water"]


def test_a_typed_control_token_is_text(tmp_path):
    [[window]] = load(save_bert(tmp_path), CPU).read(["leaf [SEP] water"])
    assert window.count(WORDS.index("[SEP]")) == 1


def test_pickled_weights_are_refused(tmp_path):
    name, weights = save_bert(tmp_path), tmp_path / "model.safetensors"
    torch.save(load_file(weights), tmp_path / "pytorch_model.bin")
    weights.unlink()
    with pytest.raises(ModelError, match="safetensors"):
        load(name, CPU)


def test_a_folder_without_a_tokenizer_is_refused(tmp_path):
    name = save_bert(tmp_path)
    for path in tmp_path.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(ModelError, match="tokenizer"):
        load(name, CPU)


def test_a_mistyped_folder_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"no folder .*absent"):
        load(str(tmp_path / "absent"), CPU)


def download(cache, name, weights_ref):
    """Lay a model out as the hub's client does, with its weights under `weights_ref`."""
    repository = cache / f"models--{name.replace('/', '--')}"
    commits = {weights_ref: "b" * 40, "main": "a" * 40}
    for ref, commit in commits.items():
        (repository / "snapshots" / commit).mkdir(parents=True)
        (repository / "refs" / ref).parent.mkdir(parents=True, exist_ok=True)
        (repository / "refs" / ref).write_text(commit)
    main, other = (repository / "snapshots" / commits[ref] for ref in ("main", weights_ref))
    save_bert(main)
    (main / "model.safetensors").rename(other / "model.safetensors")


def test_without_a_network_only_a_downloaded_model_loads(tmp_path, monkeypatch):
    download(tmp_path, "some/model", "main")
    download(tmp_path, "some/converted", "refs/pr/1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    script = """
from marutsuke.engine.models.pretrained import ModelError, choose_device, load
for name in ("some/model", "some/converted", "some/other"):
    try:
        print(load(name, choose_device("cpu")).model.config.hidden_size)
    except ModelError as error:
        print(error)
"""
    with socket.socket() as closed:  # Bound but not listening, so it refuses connections.
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("PYTHONUTF8", "1")
        output = subprocess.check_output([sys.executable, "-c", script], encoding="utf-8")
    assert output.startswith("32\n32\n")
    assert "some/other" in output
    assert "refused" in output


def test_running_out_of_memory_is_a_model_error():
    with pytest.raises(ModelError, match=r"not enough memory.*huge"), enough_memory("huge"):
        torch.empty(2**60, dtype=torch.uint8)
    with pytest.raises(ModelError, match="not enough memory"), enough_memory("huge"):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")
    with pytest.raises(RuntimeError, match="size"), enough_memory("huge"):
        torch.ones(2) + torch.ones(3)
