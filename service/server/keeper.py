"""Keeps the private Redis running for as long as the service does.

`keeper.py LOCK_FD COMMAND...` restarts the command whenever it exits, and stops it when standard
input closes. The service holds the other end of that pipe, so Redis stops even if the service is
killed with kill -9. This file runs as a plain script, so that it uses little memory.
"""

import select
import subprocess
import sys


def service_has_ended(wait: float) -> bool:
    return bool(select.select([sys.stdin], [], [], wait)[0])


def keep(command: list[str], lock: int) -> None:
    while True:
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[lock]) as child:
            while child.poll() is None:
                if service_has_ended(0.25):
                    child.terminate()
                    return
        print(f"Redis ended with status {child.returncode}", flush=True)
        if service_has_ended(1):
            return


if __name__ == "__main__":
    keep(sys.argv[2:], int(sys.argv[1]))
