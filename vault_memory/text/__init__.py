"""Plain text: sentences, search terms, dates, secrets, whose words they are, and whether two say the same.

Pure functions over strings. Their words and patterns come from `language`, and they know no files.
"""
