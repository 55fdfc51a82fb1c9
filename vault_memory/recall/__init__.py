"""Answering a query. Nothing here writes a note or calls an LLM."""
