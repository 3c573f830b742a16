"""Keeps the private Redis running for as long as the service does.

`keeper.py LOCK_FD FOLDER COMMAND...` restarts the command whenever it exits, and stops it when
standard input closes. The service holds the other end of that pipe, so Redis stops even if the
service is killed with kill -9. This file runs as a plain script, so that it uses little memory.
"""

import contextlib
import os
import select
import subprocess
import sys

ENDED = "Redis ended with status"
NO_ROOM = "No room to restart Redis:"
ROOM_BYTES = 256 * 1024


def say(line: str) -> None:
    # The service may be gone, or not be reading. Redis must be looked after all the same.
    with contextlib.suppress(OSError):
        os.write(sys.stdout.fileno(), f"{line}\n".encode())


def service_has_ended(wait: float) -> bool:
    return bool(select.select([sys.stdin], [], [], wait)[0])


def write_problem(folder: str) -> str:
    """Why the folder cannot be written to, if it cannot. Trying it also finds a quota."""
    path = f"{folder}/room"
    try:
        with open(path, "wb") as file:  # noqa: PTH123
            file.write(os.urandom(ROOM_BYTES))
    except OSError as error:
        return error.strerror or str(error)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(path)  # noqa: PTH108
    return ""


def keep(command: list[str], lock: int, folder: str = ".") -> None:
    while True:
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[lock]) as child:
            while child.poll() is None:
                if service_has_ended(0.25):
                    child.terminate()
                    return
        say(f"{ENDED} {child.returncode}")
        # On a full disk Redis would start, seem healthy, and end again at the first action.
        while not service_has_ended(1) and (problem := write_problem(folder)):
            say(f"{NO_ROOM} {problem}")
        if service_has_ended(0):
            return


if __name__ == "__main__":
    keep(sys.argv[3:], int(sys.argv[1]), sys.argv[2])
