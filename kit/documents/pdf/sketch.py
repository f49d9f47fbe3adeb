"""PDF's drawing operators as a PNG."""

from io import BytesIO

from kit.documents.pdf.document import PDFIUM, opened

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
    png = BytesIO()
    with opened(source.encode("ascii")) as document, PDFIUM:
        bitmap = document[0].render(scale=scale)
        picture = bitmap.to_pil().convert("RGB")
        bitmap.close()
    picture.save(png, "PNG")
    return png.getvalue()
