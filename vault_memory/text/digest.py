"""Short, stable names for content."""

import base64
import hashlib


def digest(*parts: str, length: int = 10) -> str:
    """Lower-case base 32, so it is safe in file names, block ids and YAML."""
    hashed = hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).digest()
    return base64.b32encode(hashed[:20]).decode().lower()[:length]
