"""A request read from the address by pydantic alone: FastAPI takes a quarter of a list for it."""

from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.requests import Request


class QueryString[Asked: BaseModel]:
    def __init__(self, kind: type[Asked]) -> None:
        schema = kind.model_json_schema()
        fields, required = schema["properties"], schema.get("required", ())
        self._kind = kind
        self._lists = {name for name, field in fields.items() if _is_list(field)}
        self.openapi = {
            "parameters": [
                {"name": name, "in": "query", "required": name in required, "schema": field}
                for name, field in fields.items()
            ]
        }

    def read(self, request: Request) -> Asked:
        given = request.query_params
        values = {key: given.getlist(key) if key in self._lists else given[key] for key in given}
        try:
            return self._kind.model_validate(values)
        except ValidationError as error:
            problems = [each | {"loc": ("query", *each["loc"])} for each in error.errors()]
            raise RequestValidationError(problems) from None


def _is_list(field: dict[str, Any]) -> bool:
    return any(each.get("type") == "array" for each in field.get("anyOf", [field]))
