"""Work that nobody asks for note by note: extraction, sleep, think, pages and integrity.

Jobs read the index, ask `policy`, may ask the LLM, and write only through `changes`.
"""
