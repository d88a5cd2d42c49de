"""What keeps other web pages, and oversized requests, away from the app."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

ADDRESS = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; font-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_DEFAULT_PORT = 80  # which browsers leave out of the headers


class OwnPagesOnly:
    """Refuses a request unless it names this server as its Host and comes from no other site.

    Any web page can send requests to loopback, and by pointing its own name there can read the answers.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app = app
        self._hosts = {name + f":{port}" * (port != _DEFAULT_PORT) for name in (ADDRESS, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = PlainTextResponse(
            "melodicity answers only its own page, at the address that it printed", 403
        )
        app = refusal if scope["type"] == "http" and not self._is_own(scope) else self._app
        await app(scope, receive, send_with_headers)

    def _is_own(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # A link from elsewhere may open the first page, which holds nothing of the user's.
        is_from_here = (
            headers.get("sec-fetch-site", "none") in ("none", "same-origin") or scope["path"] == "/"
        )
        return (
            host in self._hosts
            and headers.get("origin", f"http://{host}") == f"http://{host}"
            and is_from_here
        )


async def limited_body(request: Request, most_bytes: int) -> bytes:
    """The request's body. One that is too large is refused before the rest of it is read."""
    refusal = HTTPException(413, f"too large: the limit is {most_bytes >> 20} MB")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise refusal
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most_bytes:
            raise refusal
    return bytes(body)
