"""PDF's drawing operators as a PNG."""

import struct
import zlib

import numpy as np

from kit.documents.pdf.reader import _PDFIUM, _opened

# PDFium finds the objects without a table of their offsets.
_ONE_PAGE = """%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 {width} {height}]/Contents 4 0 R/Resources
<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>>> endobj
4 0 obj <</Length {length}>> stream
{operators}
endstream endobj
trailer <</Root 1 0 R>>
"""


def drawn_png(operators: str, width: int, height: int, scale: float) -> bytes:
    """On white. The font /F is Helvetica."""
    source = _ONE_PAGE.format(width=width, height=height, length=len(operators), operators=operators)
    with _opened(source.encode("ascii")) as document, _PDFIUM:
        bitmap = document[0].render(scale=scale, rev_byteorder=True)
        pixels = bitmap.to_numpy()[:, :, :3].copy()
        bitmap.close()
    rows, columns, _ = pixels.shape
    # Each row opens with its filter, and 0 is none.
    data = np.pad(pixels.reshape(rows, -1), ((0, 0), (1, 0))).tobytes()
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", columns, rows, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(data),
        b"IEND",
    )
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
