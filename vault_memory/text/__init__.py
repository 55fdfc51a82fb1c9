"""Plain text: sentences, search terms, dates and secrets. Knows no files."""
