"""Backups and spreadsheets."""

from flask import Response, request

from engine.phrases import count
from engine.refusal import Refusal
from service.operations import backup as operations
from service.operations import exports, roster
from service.realm import day_of
from service.web.console.pages import Visit, field, staff_page


@staff_page("/backup", "Backup", place=70, upload_bytes=operations.MAX_BACKUP_BYTES)
def backup(visit: Visit) -> Response:
    return visit.page("console/backup.html")


def _file(visit: Visit, data: bytes | str, ending: str, mimetype: str) -> Response:
    name = f"knucklebone-{visit.realm}-{day_of(visit.referee.now())}{ending}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(data, mimetype=mimetype, headers=headers)


@backup.action
def download(visit: Visit) -> Response:
    data = operations.take(visit.referee, visit.realm, visit.staff.name)
    return _file(visit, data, ".json", "application/json")


@backup.action
def roster_csv(visit: Visit) -> Response:
    return _file(
        visit, exports.roster_csv(visit.open(), roster.Filter()), "-roster.csv", "text/csv"
    )


@backup.action
def log_csv(visit: Visit) -> Response:
    return _file(visit, exports.log_csv(visit.open()), "-log.csv", "text/csv")


@backup.action
def restore(visit: Visit) -> str:
    upload = request.files.get("file")
    if not upload:
        raise Refusal("bad_value", "Choose a backup file first.")
    try:
        done = operations.restore(
            visit.referee, visit.realm, visit.staff.name, upload.read(), bool(field("replace"))
        )
    except Refusal as refusal:
        if refusal.code != "not_empty":
            raise
        problem = "This realm has characters. To replace them, choose the file and tick the box."
        raise Refusal(refusal.code, problem) from None
    avatars, fights = count(done["avatars"], "avatar"), count(done["fights"], "fight")
    return f"Restored, with {avatars} and {fights} under way."
