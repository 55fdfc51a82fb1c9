"""The Markdown vault: its layout, the kinds of note, their formats and links, and writes that lose nothing.

It touches files in the vault and knows no database, so a turn can be captured whatever else is broken.
"""
