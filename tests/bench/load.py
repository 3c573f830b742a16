"""Sending requests over kept-alive loopback connections, and reading what processes have used."""

import asyncio
import time
from pathlib import Path

CONNECTIONS = 16


class Connection:
    async def open(self, port):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        return self

    async def post(self, body, headers):
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        head = f"POST /v1/hud HTTP/1.1\r\nHost: bench\r\nContent-Length: {len(body)}\r\n{lines}\r\n"
        self.writer.write(head.encode() + body)
        reply = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        length = int(reply.split(b"content-length:")[1].split(b"\r\n")[0])
        text = (await self.reader.readexactly(length)).decode()
        assert reply.startswith(b"http/1.1 200") and "deny " not in text, text
        return text


def drive(port, scripts, rate=None):
    """Run each script, a generator that yields requests and is sent their replies.

    Returns each request's latency. With a `rate`, requests are due at fixed times and latency
    counts from then, so a stall is charged to every request that it holds up.
    """
    latencies = []

    async def main():
        waiting = asyncio.Queue()
        for script in scripts:
            waiting.put_nowait((script, None))
        started, sent = time.perf_counter() + 0.05, 0

        async def client():
            nonlocal sent
            connection = await Connection().open(port)
            while not waiting.empty():
                script, reply = waiting.get_nowait()
                try:
                    request = script.send(reply)
                except StopIteration:
                    continue
                due = started + sent / rate if rate else time.perf_counter()
                sent += 1
                await asyncio.sleep(max(due - time.perf_counter(), 0))
                reply = await connection.post(*request)
                latencies.append(time.perf_counter() - due)
                waiting.put_nowait((script, reply))
            connection.writer.close()

        await asyncio.wait_for(asyncio.gather(*(client() for _ in range(CONNECTIONS))), 900)

    asyncio.run(main())
    return latencies


def children(pid):
    tasks = Path(f"/proc/{pid}/task")
    return [int(child) for path in tasks.glob("*/children") for child in path.read_text().split()]


def cpu_seconds(pid):
    """User and system time of a process and its children, living or waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / 100 + sum(map(cpu_seconds, children(pid)))


def resident_mb(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) * 1024 / 1e6


def shared_out_mb(pid):
    """Memory of a process and its children, counting once the pages that they share."""
    own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return own * 1024 / 1e6 + sum(map(shared_out_mb, children(pid)))
