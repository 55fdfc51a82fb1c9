"""The one way that a note changes, capture aside: plan, check, journal, write under the vault's lock, undo.

It writes to the vault and the journal, and reads the index. What to change is for `edits`, `jobs` and `importers`.
"""
