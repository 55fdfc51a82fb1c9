"""Answering a query, and reading notes by name. `pipeline.py` lists the steps of a query.

It reads the index through `policy`, and asks the embedding model. It writes no note and calls no LLM.
"""
