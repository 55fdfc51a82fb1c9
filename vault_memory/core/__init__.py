"""What every other package needs: errors, limits, settings, result types, and the list of threads and locks.

It imports nothing else of ours. This file stays empty, and `errors`, `place` and `hermes` use the standard library
only, because Hermes imports them before it has installed our dependencies.
"""
