"""Every capability's tools over MCP, for the hosts with command hooks: `python -m touchjudge.runtime.mcp`."""

import asyncio
import os
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from touchjudge import __version__
from touchjudge.errors import InputError
from touchjudge.events import Session
from touchjudge.hosts.protocol import HOSTS
from touchjudge.runtime.caller import Caller
from touchjudge.runtime.schemas import input_schema
from touchjudge.runtime.sessions import Sessions


def build(sessions: Sessions) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], _page: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=tool.name, description=tool.description, input_schema=input_schema(tool))
            for tool in await asyncio.to_thread(sessions.tools, _caller(context))
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            text = await asyncio.to_thread(sessions.run_tool, _caller(context), call.name, call.arguments or {})
        except InputError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=text)])

    return Server("touchjudge", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def _caller(context: ServerRequestContext[Any]) -> Caller:
    """A client gives its name but no session. The folder is enough to find the settings."""
    given = context.session.client_params
    client = given.client_info.name if given else ""
    host = next((host for host in HOSTS if f"{client}-".startswith(f"{host}-")), "mcp")
    cwd = os.environ.get("CLAUDE_PROJECT_DIR") if host == "claude-code" else None
    return Caller(Session(host, "mcp", cwd=cwd or os.getcwd()), environment=os.environ)


async def serve() -> None:
    server = build(Sessions())
    async with stdio_server() as (requests, answers):
        await server.run(requests, answers, server.create_initialization_options())


if __name__ == "__main__":
    asyncio.run(serve())
