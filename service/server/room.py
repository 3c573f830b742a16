"""Failing the health check when the data folder's disk is full.

A store finds that out only at its next action, and until then would pass for healthy.
"""

import shutil
from pathlib import Path

from flask import Flask, Response, request

from service.admin.errors import ApiError
from service.server import keeper


def watch(app: Flask, folder: Path) -> None:
    @app.before_request
    def check_room() -> Response | None:
        # The figure alone is not enough: root may use space that is not counted as free.
        if request.path != "/healthz" or shutil.disk_usage(folder).free >= keeper.ROOM_BYTES:
            return None
        if not keeper.write_problem(str(folder)):
            return None
        problem = "Actions cannot be stored, because the server's disk is full."
        return ApiError(503, "unavailable", problem).response()
