"""What other readers make of a document. Their texts are kept in the folder's `.references`."""

import csv
import glob
import json
import os
import subprocess
import tempfile

# As shown, in UTF-8, with a file for each sheet.
CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"
TEXT = "txt:Text (encoded):UTF8"
CONVERSIONS = {"xlsx": CSV, "xlsm": CSV, "ods": CSV, "docx": TEXT, "odt": TEXT, "odp": "pdf"}


def mupdf(path: str) -> str:
    import pymupdf

    pymupdf.TOOLS.mupdf_display_errors(False)
    return "\n".join(page.get_text() for page in pymupdf.open(path))


def pdfium(path: str) -> str:
    import pypdfium2

    # It joins a word that a hyphen breaks, and leaves this in its place.
    pages = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
    return "\n".join(pages).replace("\ufffe", "-\n")


def python_pptx(path: str) -> str:
    import pptx

    def texts(shapes):
        for shape in shapes:
            if hasattr(shape, "shapes"):
                yield from texts(shape.shapes)
            elif shape.has_text_frame:
                yield shape.text_frame.text
            elif getattr(shape, "has_table", False):
                yield from (cell.text for cell in shape.table.iter_cells())

    return "\n".join(text for slide in pptx.Presentation(path).slides for text in texts(slide.shapes))


def python_docx(path: str) -> str:
    import docx

    document = docx.Document(path)
    return "\n".join(paragraph.text for paragraph in document.element.body.xpath(".//w:p"))


def openpyxl_values(path: str) -> str:
    """LibreOffice calculates a sheet again, where this gives the values that are stored."""
    import openpyxl

    rows = (row for sheet in openpyxl.load_workbook(path, data_only=True).worksheets for row in sheet.values)
    return " ".join(f"{it:.15g}" if isinstance(it, float) else str(it) for row in rows for it in row if it is not None)


def convert(paths: list[str], target: str, output: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        command = ["soffice", "--headless", "--convert-to", target, "--outdir", output, *paths]
        subprocess.run(command, env={"HOME": home, "PATH": os.environ["PATH"]}, capture_output=True)


def converted(path: str, output: str) -> str:
    stem, ending = os.path.splitext(os.path.basename(path))
    start = os.path.join(output, stem)
    if ending == ".odp":
        return mupdf(f"{start}.pdf")
    if CONVERSIONS[ending[1:]] == TEXT:
        return open(f"{start}.txt", encoding="utf-8-sig").read()
    sheets = glob.glob(f"{glob.escape(start)}-*.csv") or [f"{start}.csv"]
    return "\n".join(" ".join(row) for sheet in sheets for row in csv.reader(open(sheet, encoding="utf-8")))


READERS = {
    "pdf": [mupdf, pdfium],
    "pptx": [python_pptx],
    "docx": [python_docx],
    "xlsx": [openpyxl_values],
    "xlsm": [openpyxl_values],
}


def references(folder: str, names: list[str]) -> dict[str, list[str]]:
    """For each name, the text of every reader that can open it."""
    output = os.path.join(folder, ".references")
    store = os.path.join(output, "texts.json")
    known = json.load(open(store)) if os.path.exists(store) else {}
    new = [name for name in names if name not in known]
    os.makedirs(output, exist_ok=True)
    for ending, target in CONVERSIONS.items():
        paths = [os.path.join(folder, name) for name in new if name.endswith(ending)]
        for start in range(0, len(paths), 50):
            convert(paths[start : start + 50], target, output)
    for name in new:
        kind = name.rsplit(".", 1)[1].lower()
        libre_office = [lambda path: converted(path, output)] if kind in CONVERSIONS else []
        known[name] = []
        for read in libre_office + READERS.get(kind, []):
            try:
                known[name].append(read(os.path.join(folder, name)))
            except Exception:
                pass
    json.dump(known, open(store, "w"))
    return known
