"""Plain text: sentences, search terms, dates, secrets, and whether two statements say the same.

Pure functions over strings. Their words and patterns come from `language`, and they know no files.
"""
