"""An open vault in a running process: the engine that builds its parts, what follows a turn, and its status.

`turn.py` lists the steps of a turn. This package may use all below it, and only `agent` and `memory.py` use it.
"""
