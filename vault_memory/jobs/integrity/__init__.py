"""Audit, which only reads, and repair, which does only what needs no guess."""
