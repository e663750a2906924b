"""An MCP server, through which an agent draws scenes and sees them. It needs the extra `mcp`."""
