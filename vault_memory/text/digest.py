"""Short, stable names for content."""

import base64
import hashlib


def digest(*parts: str, length: int = 10) -> str:
    """A hash of the parts, in lower-case base 32, which is safe in file names, block ids and YAML."""
    hashed = hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).digest()
    return base64.b32encode(hashed[: min(length, 20)]).decode().lower()[:length]
