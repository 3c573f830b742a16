"""Backups and spreadsheets."""

from typing import IO, get_args

from flask import Response, request

from engine.refusal import Refusal
from service.admin.errors import ApiError
from service.admin.replies import download as attachment
from service.operations import exports
from service.operations.backups import backup as operations
from service.operations.backups import dailies, taking_back
from service.operations.backups.kept_secrets import Keys
from service.operations.backups.reports import counted
from service.operations.rosters import roster
from service.operations.spool import digest_of, spooled
from service.realm import day_of
from service.store import replaced
from service.web.console.characters import characters
from service.web.console.log import log
from service.web.console.pages import Visit, field, staff_page


@staff_page("/backup", "Backup", place=70, upload_bytes=operations.MAX_BACKUP_BYTES)
def backup(visit: Visit) -> Response:
    last = replaced.last_restore(visit.open())
    daily = dailies.overview(visit.referee, visit.realm)
    return visit.page("console/backup.html", last=last, daily=daily)


def _file(visit: Visit, data: IO[bytes], ending: str, mimetype: str) -> Response:
    name = f"knucklebone-{visit.realm}-{day_of(visit.referee.now())}{ending}"
    return attachment(data, mimetype, name)


@backup.action
def download(visit: Visit) -> Response:
    data = operations.take_file(visit.referee, visit.realm, visit.staff.name)
    return _file(visit, data, ".json", "application/json")


# Only a full token opens this page, so staff find the spreadsheets on other pages too.
@characters.action(needs="staff")
@backup.action
def roster_csv(visit: Visit) -> Response:
    return _file(
        visit, exports.roster_file(visit.open(), roster.Filter()), "-roster.csv", "text/csv"
    )


@log.action(needs="staff")
@backup.action
def log_csv(visit: Visit) -> Response:
    return _file(visit, exports.log_file(visit.open()), "-log.csv", "text/csv")


@backup.action
def download_replaced(visit: Visit) -> Response:
    data = taking_back.download(visit.referee, visit.realm, visit.staff.name)
    return _file(visit, data, "-replaced.json", "application/json")


@backup.action
def download_daily(visit: Visit) -> Response:
    day = field("day")
    data = dailies.download(visit.referee, visit.realm, visit.staff.name, day)
    return attachment(data, "application/gzip", f"knucklebone-{visit.realm}-{day}.json.gz")


@backup.action
def discard(visit: Visit) -> str:
    visit.run(lambda action: taking_back.discard(action, field("code")))
    return "The copy is deleted."


def _file_preview(visit: Visit, data: IO[bytes]) -> Response:
    found = operations.preview(visit.referee, visit.realm, data)
    return visit.page("console/restore.html", preview=found, sha256=digest_of(data))


@backup.action
def preview(visit: Visit) -> Response:
    upload = request.files.get("file")
    if not upload:
        raise Refusal("bad_value", "Choose a backup file first.")
    return _preview_and_hold(visit, upload.stream)


@backup.action
def preview_daily(visit: Visit) -> Response:
    with dailies.opened(visit.referee, visit.realm, field("day")) as data:
        return _preview_and_hold(visit, data)


def _preview_and_hold(visit: Visit, data: IO[bytes]) -> Response:
    shown = _file_preview(visit, data)
    replaced.hold_upload(visit.open(), data)
    return shown


@backup.action
def restore(visit: Visit) -> str | Response:
    operations.require_not_done(visit.open(), field("confirm"))
    with spooled(replaced.upload(visit.open()), is_brief=False) as data:
        return _restore_held(visit, data)


def _restore_held(visit: Visit, data: IO[bytes]) -> str | Response:
    referee, realm, code = visit.referee, visit.realm, field("confirm")
    # The file that is held may be a colleague's, uploaded since.
    if digest_of(data) != field("sha256"):
        problem = "Nothing was restored: that file is no longer waiting here. Choose it again."
        raise Refusal("stale_preview", problem)
    keys = next((each for each in get_args(Keys) if each == field("keys")), None)
    try:
        if keys is None:
            raise Refusal("bad_value", "Nothing was restored. Choose which HUD keys should hold.")
        done = operations.restore(referee, realm, visit.staff.name, data, True, keys, code)
    except Refusal as refusal:
        visit.problem = ApiError.of(refusal)
        return _file_preview(visit, data)
    replaced.drop_upload(visit.open())
    return " ".join([f"Restored, with {counted(done)}.", *done["notes"]])


@backup.action
def preview_take_back(visit: Visit) -> Response:
    found = taking_back.preview(visit.referee, visit.realm)
    return visit.page("console/restore.html", preview=found, taking_back=True)


@backup.action
def take_back(visit: Visit) -> str:
    staff = visit.staff.name
    done = taking_back.take_back(visit.referee, visit.realm, staff, field("confirm"))
    return " ".join([f"The restore is taken back. The realm has {counted(done)}.", *done["notes"]])
