"""The MCP server: a thin face on the library. Only `server.py` knows the SDK."""
