"""The rebuildable index: passages, terms, vectors, links and edges. All SQL for index.db is here.

It reads the vault and never writes to it. It holds everyone's notes and applies no privacy: ask `policy`.
"""
