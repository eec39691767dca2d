from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Depends, Request

from marutsuke.accounts import courses, credentials, users
from marutsuke.accounts.auth import Caller, WholeAccount
from marutsuke.accounts.models import Course, Credential, User
from marutsuke.accounts.schemas import (
    CourseIn,
    CourseOut,
    Invitation,
    IssuedToken,
    MemberIn,
    MemberOut,
    NewToken,
    NewUser,
    TokenOut,
    UserChange,
    UserOut,
)
from marutsuke.db import find
from marutsuke.errors import ConflictError
from marutsuke.web.dependencies import Db, PathId, site_url

router = APIRouter(tags=["accounts"])


async def _admin(user: WholeAccount) -> User:
    users.require_admin(user)
    return user


def _led_course(course_id: PathId, session: Db, user: Caller) -> Course:
    return courses.open_course(session, user, course_id, "teacher")


Admin = Annotated[User, Depends(_admin)]
LedCourse = Annotated[Course, Depends(_led_course)]


@router.get("/users", response_model=list[UserOut])
def list_users(session: Db, _: Admin) -> Sequence[User]:
    return users.all_users(session)


@router.post("/users", status_code=201)
def add_user(body: NewUser, request: Request, session: Db, admin: Admin) -> Invitation:
    """Create an account. Pass the link on to its owner, who chooses a password there."""
    user = users.add_user(session, body.email, body.role, body.name)
    return issue_password_link(user.id, request, session, admin)


@router.post("/users/{user_id}/password-links", status_code=201)
def issue_password_link(user_id: PathId, request: Request, session: Db, _: Admin) -> Invitation:
    user = find(session, User, user_id)
    link = credentials.issue_link(session, "password-link", user, site_url(request))
    return Invitation(id=user.id, link=link)


@router.patch("/users/{user_id}", response_model=UserOut)
def change_user(user_id: PathId, body: UserChange, session: Db, admin: Admin) -> User:
    """Change a role, or close an account. Its grades stay."""
    user = find(session, User, user_id)
    if user.id == admin.id:
        raise ConflictError("Ask another administrator to change your own account.")
    for name, value in body.model_dump(exclude_none=True).items():
        setattr(user, name, value)
    return user


@router.get("/tokens", response_model=list[TokenOut])
def list_tokens(session: Db, user: WholeAccount) -> Sequence[Credential]:
    return credentials.tokens_of(session, user)


@router.post("/tokens", status_code=201)
def add_token(body: NewToken, session: Db, user: WholeAccount) -> IssuedToken:
    """The token acts as you, within its course and access, and is shown this once."""
    return IssuedToken(token=courses.issue_token(session, user, **body.model_dump()))


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(token_id: PathId, session: Db, user: WholeAccount) -> None:
    credentials.revoke(session, Credential.id == token_id, Credential.user_id == user.id)


@router.get("/courses", response_model=list[CourseOut])
def list_courses(session: Db, user: Caller) -> Sequence[Course]:
    return courses.courses_of(session, user)


@router.post("/courses", status_code=201, response_model=CourseOut)
def create_course(body: CourseIn, session: Db, user: WholeAccount) -> Course:
    return courses.create_course(session, user, body.name)


@router.patch("/courses/{course_id}", response_model=CourseOut)
def rename_course(body: CourseIn, course: LedCourse) -> Course:
    course.name = body.name
    return course


@router.get("/courses/{course_id}/members")
def list_members(course: LedCourse, session: Db) -> list[MemberOut]:
    return [
        MemberOut(id=user.id, email=user.email, name=user.name, role=role)
        for user, role in courses.members(session, course)
    ]


@router.post("/courses/{course_id}/members", status_code=204)
def set_member(body: MemberIn, course: LedCourse, _: WholeAccount, session: Db) -> None:
    """Add someone who has an account to the course, or change their role in it."""
    courses.set_member(session, course, users.existing_user(session, body.email), body.role)


@router.delete("/courses/{course_id}/members/{user_id}", status_code=204)
def remove_member(user_id: PathId, course: LedCourse, _: WholeAccount, session: Db) -> None:
    courses.set_member(session, course, find(session, User, user_id), None)
