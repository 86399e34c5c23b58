import json
from typing import Annotated

from msgspec import Meta, Struct

from touchjudge.checks.protocol import Tool
from touchjudge.runtime.schemas import input_schema


class Citation(Struct):
    title: str


class Parameters(Struct):
    citations: Annotated[list[Citation], Meta(description="The sources.")]
    limit: int = 5


def test_nested_records_are_written_out_in_place():
    schema = input_schema(Tool("cite", "Cite.", Parameters, lambda given, context: ""))
    assert "$ref" not in json.dumps(schema)
    assert (schema["type"], schema["required"]) == ("object", ["citations"])
    assert schema["properties"]["citations"] == {
        "description": "The sources.",
        "type": "array",
        "items": {"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]},
    }
