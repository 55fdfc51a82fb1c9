"""Embedders, the process they run in, similarity profiles and the LLM client."""
