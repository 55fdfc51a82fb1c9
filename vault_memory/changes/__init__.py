"""The one way that notes change: plan, apply under the lock, journal, undo."""
