"""Changes that a person or the agent asks for by name: remember, update, archive, restore, erase and pause.

Each checks its input, asks `policy`, and writes through `changes`. None calls an LLM.
"""
