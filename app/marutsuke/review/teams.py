"""Who marks a question: the course's teachers, and the reviewers who are assigned to it."""

from sqlalchemy.orm import Session

from marutsuke.accounts.courses import members, role_in
from marutsuke.accounts.models import Course, CourseRole, User
from marutsuke.db import find, not_found
from marutsuke.questions.models import Question


def is_on_team(session: Session, user: User, question: Question) -> bool:
    """For a member of the course."""
    assigned = question.marking.markers
    return not assigned or user.id in assigned or leads(session, user, question)


def check_on_team(session: Session, user: User, question: Question) -> None:
    if not is_on_team(session, user, question):
        raise not_found()


def leads(session: Session, user: User, question: Question) -> bool:
    return user.role != "reviewer" and role_in(session, user, question.course_id) == "teacher"


def people_of(session: Session, question: Question) -> list[tuple[User, CourseRole]]:
    """The course's open accounts, each with the role that it can really use."""
    return [
        (user, "teacher" if leads(session, user, question) else "reviewer")
        for user, _ in members(session, find(session, Course, question.course_id))
        if user.active
    ]


def team_of(session: Session, question: Question) -> list[tuple[User, CourseRole]]:
    assigned = question.marking.markers
    return [
        (user, role)
        for user, role in people_of(session, question)
        if role == "teacher" or not assigned or user.id in assigned
    ]
