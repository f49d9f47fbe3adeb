"""Asks PDFium one question about many characters or objects, with no Python code between the calls."""

import ctypes
from collections.abc import Callable, Iterable
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

Array = NDArray[Any]
Argument = int | Iterable[int]
"""A number or an address: one for all the calls, or one for each."""


def address(handle: Any) -> int:
    """A pypdfium2 object or pointer as a plain number."""
    return ctypes.cast(getattr(handle, "raw", handle), ctypes.c_void_p).value or 0


@cache
def function(name: str) -> Callable[..., Any]:
    """PDFium's function, with addresses as plain numbers, which ctypes passes much faster than pointers."""
    declared = getattr(pdfium.raw, name)
    types = [
        ctypes.c_void_p if hasattr(kind, "contents") else kind
        for kind in (declared.restype, *declared.argtypes)
    ]
    return ctypes.PYFUNCTYPE(*types)(address(declared))


def results(name: str, *arguments: Argument) -> list[Any]:
    """What each call returns. At least one argument must differ from call to call."""
    return list(map(function(name), *(repeat(each) if isinstance(each, int) else each for each in arguments)))


def structures(name: str, count: int, fields: int, *arguments: Argument) -> Array:
    """A row for each call of a function that fills in one structure of floats."""
    rows = np.zeros((count, fields), np.float32)
    results(name, *arguments, _addresses(rows, 0))
    return rows


def outputs(name: str, count: int, fields: int, dtype: type, *arguments: Argument) -> Array:
    """A row for each call of a function that fills in several numbers."""
    rows: Array = np.zeros((count, fields), dtype)
    results(name, *arguments, *(_addresses(rows, field) for field in range(fields)))
    return rows


def _addresses(rows: Array, field: int) -> range:
    first, step = rows.ctypes.data + field * rows.itemsize, rows.itemsize * rows.shape[1]
    return range(first, first + step * len(rows), step)
