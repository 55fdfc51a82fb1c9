"""Embedders and rerankers, the process that they run in, their similarity profiles, and the LLM client.

This is the only package that uses the network. It is given texts and knows no notes: `policy` says which may be sent.
"""
