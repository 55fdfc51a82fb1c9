"""What is kept beside the notes: the sidecar folder, its SQLite connections, state.db and the settings file.

All SQL for state.db is here. Nothing here holds a memory, and nothing here writes a note.
"""
