"""Asks PDFium one question about many characters or objects, with no Python code between the calls."""

import ctypes
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import compress, islice, repeat
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

Array = NDArray[Any]
Argument = int | Iterable[int]
"""A number or an address: one for all the calls, or one for each."""

_CALLS_AT_ONCE = 1024
_pointer = ctypes.c_void_p.from_param


class Handles(list[Any]):
    """Addresses converted once, for several questions about the same objects."""

    @classmethod
    def of(cls, addresses: Iterable[int]) -> "Handles":
        return cls(map(_pointer, addresses))

    def where(self, chosen: Array) -> "Handles":
        return Handles(compress(self, chosen.tobytes()))

    def at(self, places: Array) -> "Handles":
        return Handles(map(self.__getitem__, places.tolist()))


def address(handle: Any) -> int:
    """A pypdfium2 object or pointer as a plain number."""
    return ctypes.cast(getattr(handle, "raw", handle), ctypes.c_void_p).value or 0


@cache
def function(name: str) -> Callable[..., Any]:
    """PDFium's function, with addresses as plain numbers, which ctypes passes much faster than pointers."""
    declared = getattr(pdfium.raw, name)
    return ctypes.PYFUNCTYPE(*map(_plain, (declared.restype, *declared.argtypes)))(address(declared))


def _plain(kind: Any) -> Any:
    return ctypes.c_void_p if hasattr(kind, "contents") else kind


def answers(name: str, *arguments: Argument) -> Iterator[Any]:
    """What each call returns, as it is asked for. At least one argument must differ from call to call."""
    return map(_unchecked(name)[0], *_converted(name, arguments))


def results(name: str, *arguments: Argument) -> list[Any]:
    return list(answers(name, *arguments))


def numbers(name: str, handles: Iterable[int]) -> Array:
    """The whole number that a function gives for each of some objects."""
    return np.fromiter(answers(name, handles), np.intp)


def structures(name: str, count: int, fields: int, *arguments: Argument) -> Array:
    """A row for each call of a function that fills in one structure of floats."""
    return _filled(name, count, arguments, np.dtype((np.float32, fields)), 1)[:, 0]


def outputs(name: str, count: int, fields: int, dtype: type, *arguments: Argument) -> Array:
    """A row for each call of a function that fills in several numbers."""
    return _filled(name, count, arguments, np.dtype(dtype), fields)


def _filled(name: str, count: int, arguments: Iterable[Argument], dtype: np.dtype[Any], fields: int) -> Array:
    """Converting arguments is most of a call's cost, so the answers go to addresses converted only once."""
    call, given = _unchecked(name)[0], _converted(name, arguments)
    scratch, targets = _scratch(dtype, fields)
    rows = np.empty((count, fields), dtype)
    for first in range(0, count, _CALLS_AT_ONCE):
        filled = scratch[: count - first]
        # A call that fails writes nothing.
        filled.fill(0)
        list(map(call, islice(given[0], len(filled)), *given[1:], *targets))
        rows[first : first + len(filled)] = filled
    return rows


def _converted(name: str, arguments: Iterable[Argument]) -> list[Iterator[Any]]:
    given: list[Iterator[Any]] = []
    for each, is_pointer in zip(arguments, _unchecked(name)[1], strict=False):
        if isinstance(each, int):
            given.append(repeat(_pointer(each) if is_pointer else each))
        else:
            given.append(map(_pointer, each) if is_pointer and not isinstance(each, Handles) else iter(each))
    return given


@cache
def _unchecked(name: str) -> tuple[Callable[..., Any], list[bool]]:
    """PDFium's function, which converts no argument, and which of its arguments are pointers."""
    declared = getattr(pdfium.raw, name)
    call = ctypes.PYFUNCTYPE(_plain(declared.restype))(address(declared))
    call.argtypes = None  # type: ignore[assignment]
    return call, [hasattr(kind, "contents") for kind in declared.argtypes]


@cache
def _scratch(dtype: np.dtype[Any], fields: int) -> tuple[Array, list[list[Any]]]:
    """Room for answers, and each field's addresses. PDFium's lock keeps it to one caller."""
    rows = np.zeros((_CALLS_AT_ONCE, fields), dtype)
    first, step = rows.ctypes.data, rows.strides[0]
    fields_at = range(first, first + step, dtype.itemsize)
    return rows, [list(map(_pointer, range(at, at + rows.nbytes, step))) for at in fields_at]
