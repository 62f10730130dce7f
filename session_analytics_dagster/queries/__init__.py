"""Every read, shared by the CLI, the API, the MCP server and Ask."""
