"""Limits on how often someone may ask. Each web process counts for itself."""

import math
import time

from fastapi import Request
from limits import RateLimitItem, RateLimitItemPerMinute, parse

from marutsuke.accounts.models import User
from marutsuke.errors import TooManyAttemptsError

_AT_ONE_ACCOUNT = parse("10 per 5 minutes")
_AT_ANY_ACCOUNT = parse("300 per 5 minutes")  # A whole school may share one address.


def count_request(request: Request, user: User) -> None:
    limit = RateLimitItemPerMinute(request.app.state.settings.requests_per_minute)
    error = TooManyAttemptsError(
        "An account can make {count} requests a minute. Wait a moment.", count=limit.amount
    )
    _count(request, error, limit, str(user.id))


def count_password(request: Request, email: str) -> None:
    """Counted by address, so that a prankster elsewhere cannot lock a teacher out."""
    error = TooManyAttemptsError("Too many attempts. Wait five minutes and try again.")
    _count(request, error, _AT_ONE_ACCOUNT, _address(request), email.lower())
    _count(request, error, _AT_ANY_ACCOUNT, _address(request))


def forget_passwords(request: Request, email: str) -> None:
    request.app.state.limiter.clear(_AT_ONE_ACCOUNT, _address(request), email.lower())


def _count(request: Request, error: TooManyAttemptsError, limit: RateLimitItem, *who: str) -> None:
    limiter = request.app.state.limiter
    if not limiter.hit(limit, *who):
        reset = limiter.get_window_stats(limit, *who).reset_time
        error.headers = {"Retry-After": str(max(math.ceil(reset - time.time()), 1))}
        raise error


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
