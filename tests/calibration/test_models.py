"""Training as a job: the paper's scorers, failures, and which model serves."""

import pytest

from marutsuke.engine.models.bert import BertScorer
from marutsuke.engine.models.kernel import KernelScorer
from tests import tiny_models

TEXTS, LEVELS = tiny_models.answers(420)
TRUTH = {
    text: {"light": 2 * int(light), "water": int(water)}
    for text, (light, water) in zip(TEXTS, LEVELS, strict=True)
}
ITEMS = [{"key": "light", "levels": [0, 2]}, {"key": "water", "max_points": 1}]


@pytest.fixture
def admin(site):
    return site.person("admin")


@pytest.fixture
def bert(tmp_path):
    encoder = tiny_models.save_bert(tmp_path / "bert")
    return {"name": "bert", "encoder": encoder, "epochs": 6, "learning_rate": 3e-3}


def start(admin, **settings):
    question = admin.question(ITEMS, target_rmse=0.2, dev_size=200, **settings)
    answers = [{"text": text, "scores": TRUTH[text]} for text in TEXTS[:200]]
    batch = admin.upload(question, [*answers, *TEXTS[200:400]], random_sample=True)
    return question, batch


def models(admin, question):
    return admin.get(f"/questions/{question['id']}/models")


@pytest.mark.parametrize("scorer", [{"confidence": "trust"}, {"name": "bert-gp"}])
def test_a_fine_tuned_model_trains_once_and_is_audited(site, admin, bert, scorer):
    question, batch = start(admin, scorer=bert | scorer)

    admin.mark(batch, TRUTH)

    status, (model,) = admin.batch(batch), models(admin, question)
    assert (status["assurance"], status["counts"]["model"] > 50) == ("certified", True)
    assert (model["dev_answers"], model["dev_qwk"] > 0.8) == (40, True)
    assert all(0 <= result["confidence"] <= 1 for result in admin.results(batch).values())

    files = site.settings.data_dir / "models" / str(question["id"])
    (weights,) = (path for path in files.iterdir() if path.is_dir())
    written = weights.stat().st_mtime_ns
    admin.patch(f"/questions/{question['id']}", scorer=bert)  # Another confidence, same weights.
    admin.upload(question, [f"{text} grows" for text in TEXTS[:200]])
    site.work()
    assert len(models(admin, question)) == 2
    assert [path.stat().st_mtime_ns for path in files.iterdir() if path.is_dir()] == [written]


@pytest.mark.parametrize(
    "mishap", ["memory", pytest.param("crash", marks=pytest.mark.crashes_a_job), "cancel"]
)
def test_the_previous_model_serves_when_training_fails(site, admin, bert, monkeypatch, mishap):
    question, batch = start(admin, audit=False, method="dev")
    site.work(["light"])
    admin.patch(f"/batches/{batch}", target_rmse=0.01)
    site.work(["model"])
    admin.patch(f"/questions/{question['id']}", scorer=bert)
    site.work(["light"])

    def fail(*_):
        raise MemoryError if mishap == "memory" else RuntimeError

    monkeypatch.setattr(BertScorer, "score", fail)
    if mishap == "cancel":
        admin.post(f"/jobs/{admin.batch(batch)['job']['id']}/cancel")
    site.work()

    cause = {"memory": "out of memory", "crash": "stopped 4 times", "cancel": "cancelled"}[mishap]
    assert cause in admin.batch(batch)["job"]["error"]
    admin.mark(batch, TRUTH)
    assert admin.batch(batch)["counts"]["model"] > 0
    assert {model["scorer"]["name"] for model in models(admin, question)} == {"kernel"}


def test_grading_by_hand_goes_on_without_a_model_and_a_retry_brings_it_back(site, admin, tmp_path):
    _, batch = start(admin, scorer={"encoder": str(tmp_path / "encoder")})
    site.work()

    status = admin.batch(batch)
    assert status["by_hand"] == "no-model"
    assert str(tmp_path / "encoder") in status["job"]["error"]
    assert len(admin.claim(batch, 1000)) == 200
    admin.call("DELETE", f"/batches/{batch}/claims")

    tiny_models.save_bert(tmp_path / "encoder")
    admin.post(f"/batches/{batch}/retry")
    site.work()
    assert len(admin.mark(batch, TRUTH)) < 150


def test_what_happens_during_a_fit_wins_over_it(site, admin, monkeypatch):
    question, batch = start(admin, audit=False)
    score, doubled = KernelScorer.score, [{"key": "light", "levels": [0, 4]}, ITEMS[1]]

    def score_slowly(*arguments):
        monkeypatch.undo()
        admin.correct(admin.results(batch)["s399"], {"light": 2, "water": 1}, comment="by hand")
        admin.patch(f"/questions/{question['id']}", items=doubled)
        return score(*arguments)

    monkeypatch.setattr(KernelScorer, "score", score_slowly)
    site.work()

    assert {model["rubric_version"] for model in models(admin, question)} == {2}
    result = admin.results(batch)["s399"]
    assert (result["total"], result["source"]) == (5, "human")


def test_old_files_are_cleaned_up(site, admin):
    question, _ = start(admin)
    for _ in range(6):
        admin.post(f"/questions/{question['id']}/calibrations", target_rmse=0.2)
        site.work()
    assert len(models(admin, question)) >= 6
    assert len(list((site.settings.data_dir / "models").glob("*/*"))) == 3


def test_scorers_are_compared_and_one_is_recommended(site, admin, bert):
    question, _ = start(admin)
    path = f"/questions/{question['id']}"
    asked = admin.post(f"{path}/comparisons", encoder=bert["encoder"], epochs=1)
    site.work()

    candidates = admin.get(f"/comparisons/{asked['id']}")["candidates"]

    assert len(candidates) == 4
    assert [each["scorer"]["name"] for each in candidates if each["recommended"]] == ["kernel"]
    assert "Recommended" in site.http.get(f"{path}/settings", headers=admin.headers).text


def test_too_few_answers_for_fine_tuning_are_known_before_it_starts(site, admin, bert):
    question = admin.question(ITEMS, scorer=bert)
    dev = [{"text": text, "scores": TRUTH[text]} for text in TEXTS[:100]]
    path = f"/questions/{question['id']}/calibrations"

    assert "150 different" in admin.refused(422, "POST", path, target_rmse=0.1, answers=dev)
    assert admin.batch(admin.upload(question, TEXTS[:160]))["by_hand"] == "too-small"
