"""Loading a roster, after a preview."""

import base64
import zlib

from flask import Response, request

from engine.refusal import Refusal
from service.admin.errors import ApiError
from service.operations.rosters import importing as operations
from service.operations.rosters import spreadsheet
from service.web.console.pages import Visit, field, staff_page

_PAGE = "console/roster_import.html"


@staff_page("/import", "Characters", upload_bytes=2 * spreadsheet.MAX_BYTES, needs="staff")
def roster_import(visit: Visit) -> Response:
    return visit.page(_PAGE)


def _load(visit: Visit, data: bytes, preview: bool) -> Response | str:
    try:
        report = operations.load(
            visit.referee, visit.realm, visit.staff.name, data, field("system"), preview
        )
    except operations.BadRows as bad:
        problem = "Nothing was loaded. Mend the rows below, and choose the file again."
        visit.problem = ApiError(400, bad.code, problem)
        return visit.page(_PAGE, bad=bad)
    if preview:
        # The page carries the file to its own button, so a colleague's upload cannot replace it.
        packed = base64.b64encode(zlib.compress(data)).decode()
        return visit.page(_PAGE, report=report, summary=operations.in_words(report), packed=packed)
    skipped = [f"Row {each['row']}: {each['problem']}" for each in report["skipped"][:10]]
    late = ["Play got in the way of these players, who were left out.", *skipped] if skipped else []
    return " ".join([f"The roster is loaded: {operations.in_words(report)}.", *late])


@roster_import.action(needs="staff")
def preview(visit: Visit) -> Response | str:
    upload = request.files.get("file")
    if upload is None or not upload.filename:
        raise Refusal("bad_value", "Choose a file first.")
    return _load(visit, upload.read(), preview=True)


# A preview changes nothing, so a reload simply shows it again.
roster_import.when_repeated(preview)(preview)


@roster_import.action(needs="staff")
def load(visit: Visit) -> Response | str:
    try:
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(base64.b64decode(field("packed")), spreadsheet.MAX_BYTES + 1)
    except (ValueError, zlib.error):
        unpacker = zlib.decompressobj()
    if not unpacker.eof:
        raise Refusal("bad_value", "The file did not arrive whole. Choose it again.")
    return _load(visit, data, preview=False)
