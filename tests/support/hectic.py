"""A batch to which everything happens, and what each of its marks ought to be.

Markers read a text's scores off its words. Second opinions and marks on check answers are always
wrong, so a result that takes any notice of them shows.
"""

from sqlalchemy import select

from marutsuke.review.models import OPINIONS, Task
from marutsuke.sheets.export import write_xlsx
from marutsuke.sheets.table import read_table

WORDS = {"a": ["nothing", "warm", "evaporates"], "b": ["ground", "cloud"], "c": ["neat", "typo"]}
LONGEST = 34


class Hectic:
    def __init__(self, site, teacher, rng, students):
        self.site, self.teacher, self.rng = site, teacher, rng
        self.rubric = {"middle": True, "condition": False, "deduction": False, "rule": False}
        self.question = teacher.question(self.items(), target_rmse=0.3)
        self.about = f"/questions/{self.question['id']}"
        self.markers = [teacher, *(site.marker(teacher, self.question) for _ in range(2))]
        self.truth, self.overrides, self.marked, self.withdrawn = {}, {}, set(), set()
        self.held, self.saved = [], []
        self.texts = {}
        for number in range(students):
            self.texts[f"s{number}"] = self.some_text()
        answers = [self.answer(student, graded=rng.random() < 0.4) for student in self.texts]
        self.batch = teacher.upload(self.question, answers)
        self.path = f"/batches/{self.batch}"
        self.exam = f"/exams/{teacher.batch(self.batch)['exam_id']}"

    def items(self):
        return [
            {"key": "a", "levels": [0, 1, 2] if self.rubric["middle"] else [0, 2]},
            {"key": "b", "max_points": 1, "requires": ["a"] * self.rubric["condition"]},
            *[{"key": "c", "deduction": 1}] * self.rubric["deduction"],
        ]

    def some_text(self):
        if self.texts and self.rng.random() < 0.2:
            return self.rng.choice(list(self.texts.values()))
        scores = self.some_scores()
        words = " ".join(WORDS[key][points] for key, points in scores.items())
        text = f"{words} {len(self.truth):03}" + " and so on" * (self.rng.random() < 0.2)
        self.truth[text] = scores
        return text

    def some_scores(self):
        a = self.rng.choice(self.items()[0]["levels"])
        return {"a": a, "b": self.rng.randrange(2), "c": self.rng.randrange(2)}

    def asked(self, scores):
        return {item["key"]: scores[item["key"]] for item in self.items()}

    def answer(self, student, graded=False):
        text = self.texts[student]
        scores = self.asked(self.truth[text]) if graded else None
        return {"external_id": student, "text": text, "scores": scores}

    def rightful_total(self, student):
        text = self.texts[student]
        scores = self.truth[text] | self.overrides.get((student, text), {})
        b = scores["b"] if scores["a"] or not self.rubric["condition"] else 0
        return max(scores["a"] + b - scores["c"] * self.rubric["deduction"], 0)

    def attempt(self, who, method, path, **body):
        """The reply, or None if the call came at the wrong moment."""
        response = who.send(method, path, json=body or None)
        assert response.is_success or response.status_code in (404, 409), response.text
        return (response.json() if response.content else {}) if response.is_success else None

    def save(self, who, task, **body):
        selections = self.site.rows(select(Task.selection).filter_by(id=task["id"]))
        scores = self.truth.get(task["text"], self.some_scores())  # An erased text has none.
        is_opinion = any(selection in OPINIONS for selection in selections)
        if is_opinion:
            scores = scores | {"a": 0 if scores["a"] else 2}
        given = {key: scores[key] for key in task["items"]}
        path = f"/tasks/{task['id']}/grade"
        if saved := self.attempt(who, "POST", path, scores=given, version=task["version"], **body):
            self.saved.append((who, task | {"version": saved["version"]}))
            if not is_opinion and len(given) == len(self.items()):
                self.marked.add(task["text"])

    def someone(self):
        return self.rng.choice(self.markers)

    def some_result(self):
        return self.rng.choice(list(self.teacher.results(self.batch).values()))

    # What markers do.

    def mark(self):
        who = self.someone()
        for task in who.claim(self.batch, 4):
            shown = who.get(f"/tasks/{task['id']}/help")
            assert not task["blind"] or shown == {"similar": [], "suggestions": []}
            self.save(who, task)

    def mark_a_group(self):
        who = self.someone()
        group = who.post(f"{self.path}/groups")
        for place, task in enumerate(group["tasks"]):
            assert not (task["blind"] and place < group["together"])
            self.save(who, task, in_group=place < group["together"])

    def mark_offline(self):
        who = self.someone()
        if self.attempt(who, "POST", f"{self.path}/offline-tasks", limit=3) is None:
            return
        sheet = who.send("GET", f"{self.path}/offline-tasks").content
        header, *rows = (row.cells for row in read_table(sheet, header_row=0).rows)
        for row in rows:
            scores = self.asked(self.truth.get(row[1], self.some_scores()))
            row[3:-1] = scores.values()
        file = {"file": ("marks", write_xlsx(header, rows))}
        assert who.call("POST", f"{self.path}/offline-grades", files=file)["refused"] == []

    def dawdle(self):
        who = self.someone()
        self.held += [(who, task) for task in who.claim(self.batch, 2)]
        if self.rng.random() < 0.5:
            self.site.let_claims_run_out()

    def save_late(self):
        while self.held:
            self.save(*self.held.pop())

    def go_back(self):
        if self.saved:
            self.save(*self.rng.choice(self.saved))

    def skip_or_pass(self):
        who = self.someone()
        for task in who.claim(self.batch):
            who.post(f"/tasks/{task['id']}/{self.rng.choice(['skip', 'pass'])}")

    # What the teacher does.

    def settle(self):
        for task in self.teacher.get(f"{self.path}/referrals")["items"]:
            self.save(self.teacher, task)

    def correct(self):
        result, scores = self.some_result(), self.some_scores()
        student, identical = result["external_id"], self.rng.random() < 0.4
        text, given = self.texts[student], self.asked(scores)
        body = {"scores": given, "revision": result["revision"], "identical": identical}
        path = f"/answers/{result['answer_id']}/grades"
        if self.attempt(self.teacher, "POST", path, **body, waive_rules=False) is None:
            return
        if identical:
            self.truth[text] = scores
            self.overrides = {key: own for key, own in self.overrides.items() if key[1] != text}
        else:
            skipped = self.rubric["condition"] and not (given["a"] or given["b"])
            self.overrides[student, text] = {"a": given["a"]} if skipped else given

    def edit_rubric(self):
        what = self.rng.choice(list(self.rubric))
        for_good = {"middle": False, "deduction": True}
        self.rubric[what] = for_good.get(what, not self.rubric[what])
        if what == "middle":
            for scores in self.truth.values():
                scores["a"] = scores["a"] and 2
            for own in self.overrides.values():
                if own.get("a") == 1:
                    del own["a"]
        rules = [{"kind": "max_length", "length": LONGEST, "penalty": "zero"}] * self.rubric["rule"]
        change = {"items": self.items(), "rules": rules, "old_grades": "keep"}
        self.teacher.post(f"{self.about}/preview", **change)
        self.teacher.patch(self.about, **change)
        self.marked.clear()

    def start_afresh(self):
        self.teacher.patch(self.about, old_grades="regrade")
        self.overrides, self.marked = {}, set()

    def arrange_checks(self):
        text = self.rng.choice(list(self.texts.values()))
        scores = self.asked(self.some_scores())
        self.teacher.post(f"{self.about}/check-answers", text=text, scores=scores)
        shares = {name: self.rng.choice([0, 0.2]) for name in ("double_share", "check_share")}
        self.teacher.patch(f"{self.about}/marking", **shares)
        self.teacher.call("PUT", f"{self.about}/help", json={"suggestions": True})

    def ask_for_second_looks(self):
        grade_ids = [self.some_result()["revision"] or 1 for _ in range(2)]
        self.teacher.post(f"{self.path}/second-looks", grade_ids=grade_ids)

    def set_pass_mark(self):
        self.teacher.patch(self.exam, cut_scores=self.rng.choice([[], [2]]))

    def change_target(self):
        changes = [{"target_rmse": 0.25}, {"audit": False}, {"audit": True}]
        if not (self.rubric["condition"] or self.rubric["deduction"]):
            changes.append({"scope": "item"})
        self.attempt(self.teacher, "PATCH", self.path, **self.rng.choice(changes))

    def take_another_text(self):
        student = self.rng.choice([self.rng.choice(list(self.texts)), f"late{len(self.truth)}"])
        self.texts[student] = self.some_text()
        self.teacher.patch(f"{self.path}/answers", answers=[self.answer(student)])

    def withdraw(self):
        result = self.some_result()
        self.withdrawn ^= {result["external_id"]}
        withdrawn = result["external_id"] in self.withdrawn
        self.teacher.patch(f"/answers/{result['answer_id']}", withdrawn=withdrawn)

    def erase(self):
        student = self.rng.choice(list(self.texts))
        path = f"/courses/{self.question['course_id']}/erasures"
        if self.attempt(self.teacher, "POST", path, external_id=student) is None:
            return
        del self.texts[student]
        self.withdrawn.discard(student)
        self.marked &= set(self.texts.values())

    def take_single_answers_and_delete_them(self):
        for number in range(2):
            text = self.some_text()
            sent = self.teacher.post(f"{self.about}/answers", external_id=f"lms{number}", text=text)
        self.site.work()
        for task in self.teacher.claim(sent["batch_id"], 2):
            self.teacher.grade(task, self.truth[task["text"]])
        self.teacher.call("DELETE", f"/batches/{sent['batch_id']}")
