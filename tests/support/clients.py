"""A program that uses the REST API, as an LMS or a grader's script would."""

import csv
import io
import time

import httpx2


class Client:
    def __init__(self, http, token, when_idle=lambda: time.sleep(0.05)):
        self.http, self.when_idle = http, when_idle
        self.headers = {"Authorization": f"Bearer {token}"}

    @classmethod
    def admin_of(cls, server, email="admin@example.org"):
        server.cli("user", "add", email, "--role", "admin")
        http = httpx2.Client(base_url=server.url, timeout=120)
        return cls(http, server.cli("token", "add", email))

    def send(self, method, path, **request):
        headers = self.headers | request.pop("headers", {})
        return self.http.request(method, f"/api/v1{path}", headers=headers, **request)

    def call(self, method, path, **request):
        response = self.send(method, path, **request)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def get(self, path, **query):
        return self.call("GET", path, params=query)

    def post(self, path, **body):
        return self.call("POST", path, json=body)

    def patch(self, path, **body):
        return self.call("PATCH", path, json=body)

    def refused(self, status, method, path, **body):
        """The message with which a call is refused."""
        response = self.send(method, path, json=body or None)
        assert response.status_code == status, response.text
        assert response.headers["content-type"] == "application/problem+json"
        return response.json()["detail"]

    def question(self, items=({"key": "score", "max_points": 2},), **fields):
        course = self.post("/courses", name="Course")["id"]
        fields = {"title": "Question", "language": "en", "course_id": course} | fields
        return self.post("/questions", items=list(items), **fields)

    def upload(self, question, answers, **options):
        """Answers are texts, or whole records."""
        records = [
            {"external_id": f"s{index}"} | (each if isinstance(each, dict) else {"text": each})
            for index, each in enumerate(answers)
        ]
        return self.post(f"/questions/{question['id']}/batches", answers=records, **options)["id"]

    def batch(self, batch):
        return self.get(f"/batches/{batch}")

    def claim(self, batch, limit=1, **body):
        return self.post(f"/batches/{batch}/claims", limit=limit, **body)["tasks"]

    def grade(self, task, scores, **body):
        asked = {key: scores[key] for key in task["items"]}
        path = f"/tasks/{task['id']}/grade"
        return self.post(path, scores=asked, version=task["version"], **body)

    def mark(self, batch, truth, limit=10, seconds=600):
        """Grade by `truth`, a text's scores, until the batch is done. Returns the texts."""
        graded, deadline = [], time.monotonic() + seconds
        while time.monotonic() < deadline:
            tasks = self.claim(batch, limit)
            for task in tasks:
                self.grade(task, truth[task["text"]])
                graded.append(task["text"])
            if not tasks:
                self.when_idle()
                if self.batch(batch)["state"] == "done":
                    return graded
        raise AssertionError(f"The batch is stuck: {self.batch(batch)}")

    def results(self, batch, **query):
        page = self.get(f"/batches/{batch}/results", **query)
        results = {result["external_id"]: result for result in page["results"]}
        if cursor := page["next_cursor"]:
            results |= self.results(batch, **query | {"cursor": cursor})
        return results

    def totals(self, batch):
        return [result["total"] for result in self.results(batch).values()]

    def correct(self, result, scores, **body):
        path = f"/answers/{result['answer_id']}/grades"
        return self.post(path, scores=scores, revision=result["revision"], **body)

    def export(self, batch):
        response = self.send("GET", f"/batches/{batch}/export", params={"format": "csv"})
        return read_csv(response.content)


def read_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
