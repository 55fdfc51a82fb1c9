"""The Markdown vault: formats, links and safe writes. Knows no database."""
