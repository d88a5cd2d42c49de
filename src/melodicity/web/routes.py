"""The app's addresses. A request names pieces by their ids, and never a path."""

import json
import re
from collections.abc import Callable
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from melodicity.errors import MelodicityError, UsageError
from melodicity.files import printable
from melodicity.formats.limits import MAX_FILE_BYTES
from melodicity.outputs.report.markup import stylesheet
from melodicity.web.downloads import Order
from melodicity.web.guards import OwnPagesOnly, limited_body
from melodicity.web.library import Library
from melodicity.web.store import UnknownPiece

if TYPE_CHECKING:
    from melodicity.web.search import Search

Handler = Callable[[Request, bytes], Any]

_MOST_JSON_BYTES = 32 * 2**20  # a correction of a million notes
_MOST_NAME_LETTERS = 200
_MOST_REMARKS = 8  # they travel in a header; a zip holds them all
_MEDIA_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_ASSET_FOLDERS = ("web/assets", "outputs/report/assets")
_PACKAGE = files("melodicity")


def build_app(library: Library, search: "Search | None", port: int) -> Starlette:
    examples = {example.name: example for example in (_PACKAGE / "examples").iterdir() if example.is_file()}

    def add_example(request: Request, body: bytes) -> dict[str, Any]:
        if (example := examples.get(request.path_params["name"])) is None:
            raise UnknownPiece("There is no such example.")
        return library.add(example.read_bytes(), example.name)

    def download(request: Request, body: bytes) -> Response:
        name, content, remarks = library.download(Order.of(_object(body)))
        about = json.dumps({"name": name, "remarks": [remark[:400] for remark in remarks[:_MOST_REMARKS]]})
        return Response(
            content, media_type="application/octet-stream", headers={"Melodicity-Download": about}
        )

    def apply_labels(request: Request, body: bytes) -> dict[str, Any]:
        return library.apply_labels(body, _file_name(request), request.query_params.get("open"))

    def piece(request: Request) -> str:
        return str(request.path_params["piece"])

    routes = [
        _route("GET settings", lambda r, body: {"search": bool(search), "mostBytes": MAX_FILE_BYTES}),
        _route("GET pieces", lambda r, body: library.listing()),
        _route("POST pieces", lambda r, body: library.add(body, _file_name(r)), MAX_FILE_BYTES),
        _route("POST examples/{name}", add_example),
        _route("GET pieces/{piece}", lambda r, body: library.view(piece(r))),
        _route("DELETE pieces/{piece}", lambda r, body: library.remove(piece(r))),
        _route("GET pieces/{piece}/engravings/{layout}", lambda r, body: library.engraving(**r.path_params)),
        _route("GET pieces/{piece}/answer", lambda r, body: library.move_in_history(piece(r), 0)),
        _route("POST pieces/{piece}/undo", lambda r, body: library.move_in_history(piece(r), -1)),
        _route("POST pieces/{piece}/redo", lambda r, body: library.move_in_history(piece(r), 1)),
        _route("POST pieces/{piece}/corrections", lambda r, body: library.correct(piece(r), _object(body))),
        _route("POST labels", apply_labels),
        _route("POST downloads", download),
    ]
    if search:
        routes += [
            _route("POST search", lambda r, body: search.find(_object(body))),
            _route("POST hits/{key}", lambda r, body: search.open(r.path_params["key"])),
        ]
    return Starlette(routes=routes + _fixed_routes(), middleware=[Middleware(OwnPagesOnly, port)])


def _route(address: str, handler: Handler, most_bytes: int = _MOST_JSON_BYTES) -> Route:
    """`handler` takes the request and its body, in a thread. An error becomes a line for the page."""
    method, path = address.split()

    def respond(request: Request, body: bytes) -> Response:
        try:
            result = handler(request, body)
        except MelodicityError as error:
            return PlainTextResponse(printable(str(error)), 404 if isinstance(error, UnknownPiece) else 400)
        return result if isinstance(result, Response) else JSONResponse(result)

    async def endpoint(request: Request) -> Response:
        try:
            return await run_in_threadpool(respond, request, await limited_body(request, most_bytes))
        except ClientDisconnect:  # the tab was closed during an upload
            return Response(status_code=400)

    return Route(f"/api/{path}", endpoint, methods=[method])


def _fixed_routes() -> list[Route]:
    """The page and its parts, read once. Scripts stand as in the package, which their imports expect."""
    contents = {
        "/": (_PACKAGE.joinpath("web/assets/app.html").read_bytes(), "text/html"),
        "/report.css": (stylesheet().encode(), "text/css"),
    }
    for folder in _ASSET_FOLDERS:
        for asset in _PACKAGE.joinpath(folder).iterdir():
            if media_type := _MEDIA_TYPES.get(asset.name.rpartition(".")[2]):
                contents[f"/{folder}/{asset.name}"] = asset.read_bytes(), media_type

    async def endpoint(request: Request) -> Response:
        content, media_type = contents[request.scope["path"]]
        return Response(content, media_type=media_type)

    return [Route(path, endpoint) for path in contents]


def _object(body: bytes) -> dict[str, Any]:
    try:
        content = json.loads(body)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict):
        raise UsageError("the request must hold a JSON object")
    return content


def _file_name(request: Request) -> str:
    """Only ever shown, and used to name downloads."""
    last = re.split(r"[/\\]", request.query_params.get("name", ""))[-1]
    return printable(last)[-_MOST_NAME_LETTERS:].strip(". ") or "music"
