"""Pages: lists of lines about other notes, which are written again as those change, until a person edits them.

A new page is a row in vault/kinds.py and a function that makes its body.
"""
