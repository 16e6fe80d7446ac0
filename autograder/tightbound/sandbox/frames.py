"""A frame on a worker's pipe: its kind, its length in four bytes, then a message."""

REPLY = b"="
CALLBACK = b"?"  # A call of the reference, or of a function that was passed as an argument.
REQUEST = b"+"  # From a function that was passed in, and that calls student code in its turn.
STATEMENT = b">"  # The worker starts the top-level statement with this index.
READY = b"!"  # Sent before any student code is loaded. It holds a fault, or nothing.
HEADER = 5


def frame(kind: bytes, message: bytes) -> bytes:
    """Return a message with its header, ready to send."""
    return kind + len(message).to_bytes(4, "little") + message


def length(header: bytes | bytearray) -> int:
    """Return the length of the message that follows this header."""
    return int.from_bytes(header[1:HEADER], "little")
