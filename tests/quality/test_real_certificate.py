"""The audit of a batch whose rubric has a condition, a deduction, a cap, a floor and text rules."""

from tests.quality.test_certificate import verify
from tests.support.classes import synthetic_class

LONGEST = 62
RULES = [
    {"kind": "max_length", "length": LONGEST, "penalty": "zero"},
    {"kind": "full_stop", "penalty": 1},
]


def real_total(text, scores):
    first, second, third, typo = scores.values()
    points = min(first + second + (third if second else 0) + typo, 8) - (
        not text.endswith(("。", "．"))
    )
    return max(points, 1) if len(text) <= LONGEST else 0


def test_the_bound_holds_for_the_totals_that_students_receive(site, teacher, tmp_path):
    students = synthetic_class("ja", 400)
    first, second, third = students.question["items"]
    items = [first, second, third | {"requires": ["B"]}, {"key": "typo", "deduction": 2}]
    truth = {
        text: each | {"typo": -2 * ("目的値" in text)} for text, each in students.truth.items()
    }
    rubric = {"items": items, "cap": 8, "floor": 1, "rules": RULES}
    question = teacher.question(**students.question | rubric, target_rmse=0.25)
    texts = [text.strip() for text in students.texts.values() if text.strip()]
    batch = teacher.upload(question, texts)
    path = f"/questions/{question['id']}"

    def certificate():
        return teacher.get(f"/batches/{batch}/certificate")

    def edit(**change):
        (preview,) = teacher.post(f"{path}/preview", **change)["batches"]
        teacher.patch(path, **change)
        return preview

    marked = teacher.mark(batch, truth)

    too_long = {text for text in texts if len(text) > LONGEST}
    assert too_long
    assert too_long.isdisjoint(marked)
    issued, results = certificate(), list(teacher.results(batch).values())
    errors = [r["total"] - real_total(t, truth[t]) for r, t in zip(results, texts, strict=True)]
    assert issued["scored_by_model"] > len(texts) / 3
    assert not any(e for e, r in zip(errors, results, strict=True) if r["source"] != "model")
    assert (sum(error**2 for error in errors) / len(texts)) ** 0.5 <= issued["bound_points"] <= 2
    assert (issued["format"], issued["max_points"]) == (2, 8)
    assert "Verified" in verify(tmp_path, issued).output
    (audit,) = issued["audits"]
    for doctored in ({"cap": None}, {"floor": 4}, {"floor": 8}, {"items": audit["items"][::-1]}):
        assert verify(tmp_path, issued | {"audits": [audit | doctored]}).exit_code

    # A looser rule leaves the audit alone, and none of the answers that it lets in to the model.
    preview = edit(rules=RULES[1:])
    assert (preview["audit"], preview["withdrawn"]) == ("kept", 0)
    teacher.refused(409, "GET", f"/batches/{batch}/certificate")
    assert set(teacher.mark(batch, truth)) == too_long
    assert certificate()["audits"] == issued["audits"]

    # Another cap voids it. Undoing that brings back the same draws, not a second chance.
    preview = edit(cap=9)
    assert (preview["audit"], preview["withdrawn"]) == ("void", issued["scored_by_model"])
    assert teacher.batch(batch)["counts"]["model"] == 0
    assert edit(cap=8)["audit"] == "restored"
    site.work()
    assert certificate()["audits"] == issued["audits"]
