"""Runs a command, again if it ends, until standard input closes: `keeper.py LOCK_FD COMMAND...`.

The service holds the other end of standard input, so however the service ends, even by kill -9,
its Redis is stopped. It is run as a plain script, to keep it small.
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
