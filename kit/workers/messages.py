"""What a worker and its parent send each other: a length, then that many bytes."""

from io import RawIOBase

# Python's own start-up may print, so a worker's messages begin after this line.
READY = b"kit worker ready\n"
LENGTH_BYTES = 8


def send(pipe: RawIOBase, message: bytes) -> None:
    for part in (len(message).to_bytes(LENGTH_BYTES), message):
        rest = memoryview(part)
        while rest:
            rest = rest[pipe.write(rest) :]


def receive(pipe: RawIOBase) -> bytearray:
    """Raises EOFError once the other side has gone."""
    return _exactly(pipe, int.from_bytes(_exactly(pipe, LENGTH_BYTES)))


def _exactly(pipe: RawIOBase, size: int) -> bytearray:
    data = bytearray(size)
    rest = memoryview(data)
    while rest:
        if not (count := pipe.readinto(rest)):
            raise EOFError
        rest = rest[count:]
    return data
