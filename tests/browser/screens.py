"""The grading screen, open on a small batch that is marked by hand."""

from playwright.sync_api import expect

from tests.support.browsing import next_answer
from tests.support.servers import wait_for

HALVES = {"key": "halves", "levels": [0, 0.5, 1]}
EVENS = {"key": "evens", "levels": [0, 2, 4]}


class Screen:
    def __init__(self, page, api, items=(EVENS, HALVES), answers="abc", **question):
        """An answer that is given as a text has that text for its id."""
        self.page, self.api = page, api
        self.question = api.question(items, target_rmse=None, **question)
        records = [a if isinstance(a, dict) else {"external_id": a, "text": a} for a in answers]
        self.batch = api.upload(self.question, records)
        page.goto(f"/batches/{self.batch}/grade")
        self.first = next_answer(page)

    def saved(self, text=None):
        return self.api.results(self.batch)[text or self.first["text"]]

    def saves(self, total, text=None):
        return wait_for(lambda: self.saved(text)["total"] == total, seconds=30)

    def finishes(self, totals):
        expect(self.page.get_by_text("This batch is marked")).to_be_visible()
        results = self.api.results(self.batch)
        assert {student: result["total"] for student, result in results.items()} == totals
