"""Looking at a running service from outside."""

import subprocess
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.server.clients import admin
from tests.support.processes import ROOT, host_environment, require


def _processes():
    """pid -> (parent, command line), without zombies."""
    command = [require("ps"), "-Aww", "-o", "pid=,ppid=,stat=,args="]
    rows = (
        line.split(None, 3) for line in subprocess.check_output(command, text=True).splitlines()
    )
    return {int(row[0]): (int(row[1]), row[3]) for row in rows if not row[2].startswith("Z")}


def family(server):
    """pid -> command line, for the service's process and all below it."""
    processes = _processes()
    found = [server.process.pid]
    for pid in found:
        found += [child for child, (parent, _) in processes.items() if parent == pid]
    return {pid: processes[pid][1] for pid in found}


def workers(server):
    members = family(server)
    master = members.pop(server.process.pid)
    return {pid for pid, command in members.items() if command == master}


def private_redis(server):
    """The pids of its keeper and of Redis itself."""
    members = family(server).items()
    (keeper,) = (pid for pid, command in members if "keeper.py" in command)
    (redis,) = (pid for pid, command in members if "redis-server" in command.split()[0])
    return keeper, redis


def still_running(pids):
    return set(pids) & set(_processes())


def metric(server, name, **labels):
    return sum(
        sample.value
        for metrics in text_string_to_metric_families(admin(server, "/metrics").text)
        for sample in metrics.samples
        if sample.name == name and labels.items() <= sample.labels.items()
    )


def refusal(server, *options, **env):
    """What the service says when started like `server`, with these changes, and it must not run."""
    command = [*server.command, "serve", "--port", "0", "--data", server.data, *options]
    ended = subprocess.run(
        [str(word) for word in command],
        env=host_environment(**server.env | env),
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert ended.returncode == 1
    assert "Traceback" not in ended.stderr
    return ended.stderr


def files_in(folder: Path):
    """What a data folder holds that matters."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if path.parent.name not in ("run", "metrics")}
