import random

import pytest

FULL, NONE = {"score": 2}, {"score": 0}
SLIP = "The plant makes its food from sunlight, water and air!"
RIGHT = [SLIP[:-1] + ending for ending in (".", "", "..")]
WRONG = ["I do not know.", "Because it is green.", "It eats the soil."]


def ranked(site, teacher, batch):
    teacher.post(f"/batches/{batch}/slips")
    site.work()
    slips = teacher.get(f"/batches/{batch}/slips", limit=2000)
    assert (slips["job"], slips["stale"]) == (None, False)
    return slips["suspects"]


@pytest.mark.both_databases
def test_a_slip_is_found_without_a_model_and_mended_by_people(site, teacher, marker, question):
    truth = dict.fromkeys(RIGHT, FULL) | dict.fromkeys([*WRONG, SLIP], NONE)
    batch = teacher.upload(question, list(truth))
    path = f"/batches/{batch}"
    assert ranked(site, teacher, batch) == []
    marker.mark(batch, truth)
    before = teacher.totals(batch)

    top, *rest = ranked(site, teacher, batch)
    assert (top["text"], top["reason"], top["grader"]) == (SLIP, "twin", marker.email)
    assert top["similar_text"] in RIGHT
    assert top["chance"] > rest[0]["chance"]
    assert teacher.post(f"{path}/second-looks", count=1) == {"asked": 1}
    assert teacher.post(f"{path}/second-looks", grade_ids=[top["grade_id"]]) == {"asked": 0}

    assert marker.claim(batch) == []
    (look,) = teacher.claim(batch, 5)
    assert (look["text"], look["blind"]) == (SLIP, True)
    teacher.grade(look, FULL)
    assert teacher.totals(batch) == before
    teacher.grade(*teacher.get(f"{path}/referrals")["items"], FULL)

    assert teacher.totals(batch) == [*before[:-1], 2]
    assert SLIP not in [each["text"] for each in ranked(site, teacher, batch)]
    assert teacher.get(f"{path}/agreement")["parts"][0]["people"] is None


def test_a_settlement_reaches_every_copy_of_an_imported_grade(site, teacher, question):
    batch = teacher.upload(question, [{"text": "same", "scores": NONE}] * 3)
    path = f"/batches/{batch}"
    assert "Rank" in teacher.refused(409, "POST", f"{path}/second-looks", count=1)
    teacher.correct(teacher.results(batch)["s2"], {"score": 1}, identical=False)
    ranked(site, teacher, batch)
    teacher.post(f"{path}/second-looks", count=5)

    teacher.grade(*teacher.claim(batch), FULL)
    teacher.grade(*teacher.get(f"{path}/referrals")["items"], FULL)

    assert teacher.totals(batch) == [2, 2, 1]
    teacher.post(f"{path}/release")
    assert "released" in teacher.refused(409, "POST", f"{path}/second-looks", count=1)


def test_the_ranking_gets_a_model_and_learns_who_slips(site, teacher, question):
    words, rng = " ".join([SLIP, *WRONG]).replace("sunlight", "").split(), random.Random(0)
    truth = {
        " ".join([*rng.sample(words, 6), idea]): scores
        for idea, scores in [("photosynthesis", FULL), ("digestion", NONE)] * 40
    }
    careless, careful = site.marker(teacher, question), site.marker(teacher, question)
    batch, texts = teacher.upload(question, list(truth)), list(truth)
    slips = texts[40::5]
    tasks = teacher.claim(batch, 80)
    teacher.call("DELETE", f"/batches/{batch}/claims")
    for task in tasks:
        scores = truth[task["text"]]
        grader = careful if task["text"] in texts[:40] else careless
        grader.grade(task, {"score": 2 - scores["score"]} if task["text"] in slips else scores)

    before = ranked(site, teacher, batch)
    assert {(each["text"], each["reason"]) for each in before[:8]} == {(t, "model") for t in slips}
    results = dict(zip(texts, teacher.results(batch).values(), strict=True))
    for text in (*slips, *texts[:12]):
        teacher.correct(results[text], truth[text])
    for text in texts[41::5]:  # These looked right.
        teacher.correct(results[text], {"score": 1})
    after = ranked(site, teacher, batch)

    def odds(suspects):
        left = {each["text"] for each in after}
        theirs, others = (
            sum(s["chance"] for s in suspects if s["grader"] == who.email and s["text"] in left)
            for who in (careless, careful)
        )
        return theirs / others

    assert odds(after) > 1.5 * odds(before)
