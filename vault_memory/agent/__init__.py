"""What an agent gets: a session for one conversation, and its tools."""
