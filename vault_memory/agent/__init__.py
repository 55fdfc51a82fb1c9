"""What an agent gets: a session for one conversation, its tools, and answers with citations.

It wires recall, edits and the engine for one viewer. It knows no host: Hermes and MCP both build on it.
"""
