"""Who may see, be shown unasked, change or combine what, and what may go to an LLM. No other package decides these.

It reads the index's rows and catalog, and writes nothing. docs/privacy.md states the same rules for users.
"""
