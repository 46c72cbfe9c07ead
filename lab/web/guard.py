"""Turns a request away by its headers, before its body is read."""

import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lab.web.bodies import MAX_BODY_BYTES

# Any other name is a web site's own, made to point at this computer.
LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)

# plotly.js compiles its drawing commands and writes its own styles.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; frame-ancestors 'none'"
)
RESPONSE_HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),  # or an upgrade would meet last version's scripts
]


def refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail, "field": None}, status)


class LocalOnly:
    """Answers programs on this computer and the explorer's own page, and no other web page."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *RESPONSE_HEADERS]
            await send(message)

        objection = _objection(Headers(scope=scope)) if scope["type"] == "http" else None
        await (objection or self.app)(scope, receive, send_with_headers)


def _objection(headers: Headers) -> Response | None:
    host = headers.get("host", "")
    if not LOCAL_HOST.fullmatch(host):
        return refusal(400, "The Host header must be 127.0.0.1 or localhost.")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return refusal(403, "This server does not answer pages from other sites.")
    return None


async def read_body(request: Request) -> bytes:
    """The body, unless it is too large. One sent in chunks declares no length, so count too."""
    _check_length(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check_length(len(body))
    return bytes(body)


def _check_length(length: int) -> None:
    if length > MAX_BODY_BYTES:
        raise HTTPException(
            413,
            f"The request is past the limit of {MAX_BODY_BYTES // 10**6} MB. "
            "Use pca-lab analyze, which takes larger tables.",
        )
