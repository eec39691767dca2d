from typing import Literal

from fastapi import APIRouter, Request, Response

from marutsuke.accounts import courses, credentials, users
from marutsuke.accounts.api import Admin, LedCourse
from marutsuke.accounts.auth import WholeAccount
from marutsuke.web.dependencies import Db
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/sign-in")
def sign_in(request: Request, session: Db) -> Response:
    return render(request, "accounts/sign_in.html", has_admin=users.has_admin(session))


@router.get("/welcome/{kind}")
def welcome(
    request: Request, kind: Literal["setup-link", "password-link", "sign-in-link"]
) -> Response:
    return render(request, "accounts/welcome.html", kind=kind, shortest=users.SHORTEST_PASSWORD)


@router.get("/account")
def account(request: Request, session: Db, user: WholeAccount) -> Response:
    return render(
        request,
        "accounts/account.html",
        user=user,
        courses={course.id: course.name for course in courses.courses_of(session, user)},
        tokens=credentials.tokens_of(session, user),
        shortest=users.SHORTEST_PASSWORD,
    )


@router.get("/users")
def people(request: Request, session: Db, admin: Admin) -> Response:
    return render(request, "accounts/users.html", users=users.all_users(session), admin=admin)


@router.get("/courses/{course_id}")
def course_members(request: Request, course: LedCourse, session: Db) -> Response:
    members = courses.members(session, course)
    return render(request, "accounts/course.html", course=course, members=members)
