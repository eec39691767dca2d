"""The whole service in this process, with jobs that run only when the test says so."""

from datetime import timedelta

from fastapi.testclient import TestClient
from sqlalchemy import update
from sqlalchemy.orm import Session

from marutsuke.accounts import credentials, users
from marutsuke.db import Database, now
from marutsuke.jobs.models import QUEUES
from marutsuke.main import create_app
from marutsuke.review.models import Task
from marutsuke.settings import Settings
from marutsuke_migrations import migrate
from marutsuke_workers.embedded import run_next
from tests.support.clients import Client


class Site:
    def __init__(self, settings):
        self.settings = settings
        self.database = Database(settings)
        migrate(self.database.engine)
        self.http = TestClient(create_app(settings, self.database))
        self._people = 0

    def person(self, role):
        self._people += 1
        email = f"{role}{self._people}@example.org"
        with self.database.transaction() as session:
            user = users.add_user(session, email, role)
            token = credentials.issue(session, "token", user)
        client = Client(self.http, token, when_idle=self.work)
        client.id, client.email = user.id, email
        return client

    def token_of(self, person, **scope):
        """The same person, with a token that has a `course_id` or an `access`."""
        return Client(self.http, person.post("/tokens", **scope)["token"], when_idle=self.work)

    def undo_every_call(self, monkeypatch):
        """From now on, so that each call meets the same data."""
        monkeypatch.setattr(Session, "commit", Session.flush)

    def reconfigure(self, **settings):
        self.http.app.state.settings = self.settings = Settings(**dict(self.settings) | settings)

    def marker(self, teacher, question):
        marker = self.person("reviewer")
        path = f"/courses/{question['course_id']}/members"
        teacher.post(path, email=marker.email, role="reviewer")
        return marker

    def work(self, queues=QUEUES):
        for _ in range(200):
            if not any(run_next(self.settings, self.database, queue) for queue in queues):
                return
        raise AssertionError("The jobs never come to an end")

    def execute(self, statement):
        with self.database.transaction() as session:
            session.execute(statement)

    def rows(self, query):
        with self.database.transaction() as session:
            return session.scalars(query).all()

    def let_claims_run_out(self):
        held = update(Task).where(Task.claimed_until.is_not(None))
        self.execute(held.values(claimed_until=now() - timedelta(seconds=1)))
