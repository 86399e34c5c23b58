"""The MCP server, as a process, with the SDK's own client."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

FACT = "The kiln controller needs firmware 4.2."


def converse(talk, **options):
    async def run():
        arguments = ["-P", "-m", "touchjudge.runtime.mcp"]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(server, **options) as client:
            return await talk(client)

    return asyncio.run(run())


async def names(client):
    return {tool.name for tool in (await client.list_tools()).tools}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_calls_every_tool(home, configure, mode):
    vault = home / "vault"
    vault.mkdir()
    configure(f'[memory]\nvault = "{vault}"')
    called = set()

    async def talk(client):
        async def call(name, **arguments):
            called.add(name)
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result.content
            return result.content[0].text

        assert "register" in (await call("review_guide")).lower()
        await call("memory_note", path="knowledge/kiln.md", text=FACT)
        await call("memory_receipt", summary="Found the firmware version", refs=["knowledge/kiln.md"])
        (hit,) = json.loads(await call("memory_search", query="kiln controller", limit=1))["notes"]
        cited = [{"record_id": hit["id"], "source_sha256": hit["sha256"], "quote": FACT}]
        assert json.loads(await call("memory_review_claim", claim=FACT, evidence=cited))
        assert json.loads(await call("memory_judge_candidate", claim=FACT, evidence=cited))
        assert json.loads(await call("memory_check_answer", claims=[{"text": FACT, "citations": cited}]))
        return await names(client)

    listed = converse(talk, mode=mode, client_info=Implementation(name="codex-mcp-client", version="1"))
    assert listed == called - {"memory_review_claim", "memory_judge_candidate", "memory_check_answer"}
    (receipt,) = vault.glob("receipts/*.md")
    assert "codex" in receipt.read_text()


def test_a_bad_call_is_a_tool_error_and_the_tools_follow_the_settings(configure):
    async def talk(client):
        for name, arguments, cause in [("absent", {}, "no tool named"), ("review_guide", {"section": 3}, "section")]:
            result = await client.call_tool(name, arguments)
            assert result.is_error
            assert cause in result.content[0].text
        assert await names(client) == {"review_guide"}
        configure('[style]\nmode = "off"')
        assert await names(client) == set()

    converse(talk)
