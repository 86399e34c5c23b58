"""A tool's parameters as JSON Schema."""

from typing import Any

import msgspec

from touchjudge.checks.protocol import Tool


def input_schema(tool: Tool) -> dict[str, Any]:
    """One object with no references, which several model providers refuse."""
    (root,), definitions = msgspec.json.schema_components([tool.parameters], ref_template="{name}")

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(item) for item in node]
        if not isinstance(node, dict):
            return node
        named = definitions.get(node.get("$ref", ""), {})
        merged = {key: value for key, value in named.items() if key != "title"} | node
        return {key: inline(value) for key, value in merged.items() if key != "$ref"}

    schema: dict[str, Any] = inline(root)
    return schema
