"""Courses, and who may do what in them."""

from collections.abc import Sequence

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from marutsuke.accounts import credentials
from marutsuke.accounts.models import Access, Course, CourseRole, Membership, User
from marutsuke.db import find, not_found
from marutsuke.errors import ConflictError, ForbiddenError

# Built once, since every request runs it.
_ROLE = select(Membership.role).filter_by(course_id=bindparam("course"), user_id=bindparam("user"))


def create_course(session: Session, user: User, name: str) -> Course:
    if user.role == "reviewer":
        raise ForbiddenError("Only a teacher can do this.")
    course = Course(name=name)
    session.add(course)
    session.flush()
    session.add(Membership(course_id=course.id, user_id=user.id, role="teacher"))
    return course


def courses_of(session: Session, user: User) -> Sequence[Course]:
    query = select(Course).order_by(Course.name, Course.id)
    if user.confined_to is not None:
        query = query.filter_by(id=user.confined_to)
    if user.role != "admin":
        query = query.join(Membership).where(Membership.user_id == user.id)
    return session.scalars(query).all()


def role_in(session: Session, user: User, course_id: int) -> CourseRole | None:
    if user.confined_to not in (None, course_id):
        return None
    if user.role == "admin":
        return "teacher"
    role: CourseRole | None = session.scalar(_ROLE, {"course": course_id, "user": user.id})
    return "reviewer" if role and user.role == "reviewer" else role


def open_course(session: Session, user: User, course_id: int, needs: CourseRole) -> Course:
    require_role(session, user, course_id, needs)
    return find(session, Course, course_id)


def require_role(session: Session, user: User, course_id: int, needs: CourseRole) -> CourseRole:
    """The one access check. An outsider cannot tell a course from one that does not exist."""
    role = role_in(session, user, course_id)
    if role is None:
        raise not_found()
    if needs == "teacher" and role != "teacher":
        raise ForbiddenError("Only a teacher can do this.")
    return role


def issue_token(
    session: Session, user: User, label: str, course_id: int | None, access: Access
) -> str:
    if course_id is not None:
        open_course(session, user, course_id, "reviewer")
    return credentials.issue(
        session, "token", user, label=label, course_id=course_id, access=access
    )


def members(session: Session, course: Course) -> list[tuple[User, CourseRole]]:
    query = select(User, Membership.role).join(Membership).where(Membership.course_id == course.id)
    return [(user, role) for user, role in session.execute(query.order_by(User.email))]


def set_member(session: Session, course: Course, user: User, role: CourseRole | None) -> None:
    """Give a user a role in the course, or with None take it away."""
    if role == "teacher" and user.role == "reviewer":
        raise ConflictError(
            "{email} has a marker's account. An administrator can make it a teacher's.",
            email=user.email,
        )
    teachers = [member.id for member, held in members(session, course) if held == "teacher"]
    if role != "teacher" and teachers == [user.id]:
        raise ConflictError("A course needs at least one teacher.")
    membership = session.scalar(select(Membership).filter_by(course_id=course.id, user_id=user.id))
    if membership and role:
        membership.role = role
    elif membership:
        session.delete(membership)
    elif role:
        session.add(Membership(course_id=course.id, user_id=user.id, role=role))
