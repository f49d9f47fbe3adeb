"""What the tests have workers do. A worker imports this, so it imports little."""

import os
import time
from pathlib import Path

from kit.workers import limits


def crash(*arguments):
    os.abort()


def crash_once(note):
    if not Path(note).exists():
        Path(note).touch()
        os.abort()
    return "second try"


def chatter():
    print("to standard output", flush=True)
    os.write(2, b"to standard error")
    return dict(os.environ)


def never_end(note):
    Path(f"{note}.part").write_text(str(os.getpid()))
    Path(f"{note}.part").rename(note)
    time.sleep(600)


def read_impatiently(data, *arguments):
    from kit.documents import extract

    limits.STEP_SECONDS = 0.1
    return extract(data, "a.pdf")


def endless_pdf(depth=30):
    """Each drawing holds the next one twice, so its one page has a billion."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</XObject<</X 5 0 R>>>>>>",
        "<</Length 5>>\nstream\n/X Do\nendstream",
    ]
    for number in range(6, 6 + depth):
        form = f"/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X {number} 0 R>>>>"
        objects.append(f"<<{form}/Length 11>>\nstream\n/X Do /X Do\nendstream")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer <</Root 1 0 R>>\n".encode()
