"""From the areas' operations to OpenAPI 3.1."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated, Any, TypedDict

import msgspec
from msgspec import Meta

from arena.model import Json
from arena.web.browsers import COOKIE
from arena.web.openapi.operation import Access, Area, File, Operation
from arena.web.requests import MAX_DEPTH, MAX_MESSAGE_BYTES

_DESCRIPTION = (
    f"A JSON body may have {MAX_MESSAGE_BYTES} bytes and {MAX_DEPTH} levels, except that of an import. "
    "Ignore the fields of a reply that you do not know."
)
_SCHEMES = {
    "token": {"type": "http", "scheme": "bearer"},
    "password": {"type": "http", "scheme": "basic", "description": "Encoded in Latin-1"},
    "cookie": {"type": "apiKey", "in": "cookie", "name": COOKIE, "description": "Set by /sign-in"},
}
_NUMBER = {"type": "integer", "minimum": 0, "maximum": 10**9 - 1}
_PATH_PARAMETERS = {"league": {"type": "string"}, "number": _NUMBER, "id": _NUMBER}


class Error(TypedDict):
    code: Annotated[str, Meta(examples=["malformed", "unauthorized", "not_found", "conflict", "unavailable"])]
    message: Annotated[str, Meta(description="One line, written for the user")]


class _Schemas:
    def __init__(self, operations: Sequence[Operation]) -> None:
        used = [Error, *(shape for each in operations for shape in (each.reply, each.body, each.query))]
        shapes = [shape for shape in dict.fromkeys(used) if shape and not isinstance(shape, File)]
        schemas, self.components = msgspec.json.schema_components(
            shapes, ref_template="#/components/schemas/{name}"
        )
        self._of = dict(zip(shapes, schemas, strict=True))
        self.queries = {query: self._inline(query) for query in {each.query for each in operations} if query}

    def content(self, shape: object) -> Json:
        if isinstance(shape, File):
            return {"content": {shape.media_type: {}}}
        return {"content": {"application/json": {"schema": self._of[shape]}}} if shape else {}

    def is_required(self, body: object) -> bool:
        return isinstance(body, File) or bool(self.components[self._name(body)].get("required"))

    def _inline(self, shape: object) -> Json:
        schema: Json = self.components.pop(self._name(shape))
        return schema

    def _name(self, shape: object) -> str:
        return str(self._of[shape]["$ref"]).rpartition("/")[2]


def build_document(areas: Sequence[Area]) -> Json:
    schemas = _Schemas([operation for area in areas for operation in area.operations])
    paths: Json = {}
    for area in areas:
        for operation in area.operations:
            method, path = operation.route.split()
            paths.setdefault(path, {})[method.lower()] = {
                "tags": [area.name],
                **_describe(operation, schemas),
            }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Arena", "version": version("arena-ladder"), "description": _DESCRIPTION},
        "tags": [{"name": area.name, "description": area.description} for area in areas],
        "paths": paths,
        "components": {
            "schemas": _portable(msgspec.to_builtins(schemas.components)),
            "responses": {"Refused": {"description": "Not carried out", **schemas.content(Error)}},
            "securitySchemes": _SCHEMES,
        },
    }


def _describe(operation: Operation, schemas: _Schemas) -> Json:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": _PATH_PARAMETERS[name]}
        for name in re.findall(r"{(\w+)}", operation.route)
    ]
    if operation.query:
        fields = schemas.queries[operation.query]["properties"]
        parameters += [{"name": name, "in": "query", "schema": _not_null(fields[name])} for name in fields]
    responses = {
        str(status): {"description": meaning, **schemas.content(operation.reply)}
        for status, meaning in operation.statuses.items()
    }
    described: Json = {
        "operationId": operation.name,
        "summary": operation.summary,
        "parameters": parameters,
        "security": [] if operation.access is Access.ANYONE else [{scheme: []} for scheme in _SCHEMES],
        "responses": responses | {"default": {"$ref": "#/components/responses/Refused"}},
    }
    if operation.access is Access.ADMIN:
        described["description"] = "Only for an admin."
    if body := operation.body:
        described["requestBody"] = {"required": schemas.is_required(body), **schemas.content(body)}
    return described


def _not_null(schema: Json) -> Json:
    """A query cannot say null: it leaves the field out."""
    choices: list[Json] = schema.get("anyOf", [schema])
    return next(each for each in choices if each.get("type") != "null")


def _portable(node: Any) -> Any:
    """JSON Schema's patterns are JavaScript's, which has other anchors than Python."""
    if isinstance(node, list | tuple):
        return [_portable(each) for each in node]
    if not isinstance(node, dict):
        return node
    if isinstance(node.get("pattern"), str):
        return node | {"pattern": node["pattern"].replace(r"\A", "^").replace(r"\Z", "$")}
    return {key: _portable(value) for key, value in node.items()}
