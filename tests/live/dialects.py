"""One scripted reply in each of the wire formats that the hosts speak. A list is a stream of events."""

import json
from dataclasses import dataclass

from tests.live.steps import TOKENS

OUTPUT_TOKENS = 20


@dataclass(frozen=True)
class Reply:
    """Text, or a tool call. A string as `input` makes a free-form call, which only the Responses API has."""

    text: str | None = None
    tool: str | None = None
    input: dict | str | None = None
    tokens: int = TOKENS


def anthropic_messages(reply, number, body):
    usage = {"input_tokens": reply.tokens, "output_tokens": OUTPUT_TOKENS}
    usage |= {"cache_read_input_tokens": 0, "cache_creation_input_tokens": 0}
    message = {"id": f"msg_{number:04}", "type": "message", "role": "assistant", "model": body["model"], "usage": usage}
    if reply.tool:
        block = {"type": "tool_use", "id": f"toolu_{number:04}", "name": reply.tool, "input": reply.input}
        empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(reply.input)}
    else:
        block = {"type": "text", "text": reply.text}
        empty, delta = {"text": ""}, {"type": "text_delta", "text": reply.text}
    stop = {"stop_reason": "tool_use" if reply.tool else "end_turn", "stop_sequence": None}
    if not body.get("stream"):
        return message | stop | {"content": [block]}
    return [
        {"type": "message_start", "message": message | dict.fromkeys(stop) | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_chat(reply, number, body):
    message = {"role": "assistant", "content": reply.text}
    if reply.tool:
        function = {"name": reply.tool, "arguments": json.dumps(reply.input)}
        message["tool_calls"] = [{"index": 0, "id": f"call_{number:04}", "type": "function", "function": function}]
    stop = {"index": 0, "finish_reason": "tool_calls" if reply.tool else "stop"}
    usage = {"prompt_tokens": reply.tokens, "completion_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = sum(usage.values())
    chunk = {"id": f"chat_{number:04}", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}
    if not body.get("stream"):
        return chunk | {"object": "chat.completion", "usage": usage, "choices": [stop | {"message": message}]}
    return [
        chunk | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        chunk | {"choices": [stop | {"delta": {}}], "usage": usage},
        "[DONE]",
    ]


def openai_responses(reply, number, body):
    item = _response_item(reply, number)
    usage = {"input_tokens": reply.tokens, "output_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = sum(usage.values())
    response = {"id": f"resp_{number:04}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response | {"output": [item], "usage": usage}},
    ]


def _response_item(reply, number):
    if not reply.tool:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        return {"type": "message", "id": f"msg_{number:04}", "role": "assistant", "content": content}
    namespace, _, name = reply.tool.rpartition(".")
    item = {"id": f"fc_{number:04}", "call_id": f"call_{number:04}", "name": name}
    if namespace:
        item["namespace"] = namespace
    if isinstance(reply.input, str):
        return item | {"type": "custom_tool_call", "input": reply.input}
    return item | {"type": "function_call", "arguments": json.dumps(reply.input)}


def gemini(reply, number, body):
    part = {"functionCall": {"name": reply.tool, "args": reply.input}} if reply.tool else {"text": reply.text}
    usage = {"promptTokenCount": reply.tokens, "candidatesTokenCount": OUTPUT_TOKENS}
    usage["totalTokenCount"] = sum(usage.values())
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP", "index": 0}
    return {"candidates": [candidate], "usageMetadata": usage}


# By how the path ends.
DIALECTS = {
    ":generateContent": gemini,
    ":streamGenerateContent": lambda *asked: [gemini(*asked)],
    "/v1/messages": anthropic_messages,
    "/v1/chat/completions": openai_chat,
    "/v1/responses": openai_responses,
}
