from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints

from marutsuke.accounts.models import Access, CourseRole, Role
from marutsuke.fields import Body, Id, Line, Name, Reply

Secret = Annotated[str, StringConstraints(max_length=1000)]


class SignIn(Body):
    email: Name
    password: Secret


class LinkUse(Body):
    secret: Secret


class PasswordLinkUse(LinkUse):
    password: Secret


class SetupLinkUse(PasswordLinkUse):
    email: Name
    name: Line = ""


class PasswordChange(Body):
    current: Secret
    password: Secret


class NewUser(Body):
    email: Name
    name: Line = ""
    role: Role


class UserChange(Body):
    role: Role | None = None
    active: bool | None = None


class UserOut(Reply):
    id: int
    email: str
    name: str
    role: Role
    active: bool


class Invitation(Reply):
    id: int
    link: str


class NewToken(Body):
    label: Line = ""
    course_id: Id | None = Field(None, description="The one course that it opens. Null for all.")
    access: Access = "write"


class IssuedToken(Reply):
    token: str


class TokenOut(Reply):
    id: int
    label: str
    course_id: int | None
    access: Access
    created_at: datetime


class CourseIn(Body):
    name: Name


class CourseOut(Reply):
    id: int
    name: str


class MemberIn(Body):
    email: Name
    role: CourseRole


class MemberOut(Reply):
    id: int
    email: str
    name: str
    role: CourseRole
