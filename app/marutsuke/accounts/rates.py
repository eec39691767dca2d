"""Limits on how often someone may ask. Each web process counts for itself."""

import math
import time

from anyio import from_thread
from fastapi import Request
from limits import RateLimitItem, RateLimitItemPerMinute, parse

from marutsuke.errors import TooManyAttemptsError

_AT_ONE_ACCOUNT = parse("10 per 5 minutes")
_AT_ANY_ACCOUNT = parse("300 per 5 minutes")  # A whole school may share one address.


async def count_request(request: Request, user_id: int) -> None:
    limit = RateLimitItemPerMinute(request.app.state.settings.requests_per_minute)
    error = TooManyAttemptsError(
        "An account can make {count} requests a minute. Wait a moment.", count=limit.amount
    )
    await _count(request, error, limit, str(user_id))


def count_password(request: Request, email: str) -> None:
    """Counted by address, so that a prankster elsewhere cannot lock a teacher out."""
    error = TooManyAttemptsError("Too many attempts. Wait five minutes and try again.")
    from_thread.run(_count, request, error, _AT_ONE_ACCOUNT, _address(request), email.lower())
    from_thread.run(_count, request, error, _AT_ANY_ACCOUNT, _address(request))


def forget_passwords(request: Request, email: str) -> None:
    from_thread.run(
        request.app.state.limiter.clear, _AT_ONE_ACCOUNT, _address(request), email.lower()
    )


async def _count(
    request: Request, error: TooManyAttemptsError, limit: RateLimitItem, *who: str
) -> None:
    limiter = request.app.state.limiter
    if not await limiter.hit(limit, *who):
        reset = (await limiter.get_window_stats(limit, *who)).reset_time
        error.headers = {"Retry-After": str(max(math.ceil(reset - time.time()), 1))}
        raise error


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
