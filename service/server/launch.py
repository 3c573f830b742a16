"""Start-up and shutdown, in order."""

import contextlib
import gc
import os
import shlex
import signal
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from wsgiref.types import WSGIApplication

from service import catalogue, costly
from service.app import create_app, warm_up
from service.monitoring import logs, metrics
from service.operations import wrong_tokens
from service.server import chores, chunks, proxy, room
from service.server.chores_process import ChoresProcess, Master
from service.server.folder import DataFolder
from service.server.gunicorn_app import Gunicorn, listen
from service.server.in_memory import in_memory
from service.server.stores import ChosenStore, choose_store
from service.settings import Settings, StartupError, doubts, read_settings
from service.store import queues


def launch(host: str, port: int, data: Path, workers: int) -> None:
    """Become gunicorn's master process. Ends by raising SystemExit."""
    settings = read_settings(os.environ)
    # Each worker checks this too, but only here does a failure reach the host as a plain message.
    catalogue.check_built_in()
    folder = DataFolder(data)
    settings = replace(settings, backup_folder=folder.backups, incident_folder=folder.incidents)
    token_from_folder = not settings.admin_token
    master = os.getpid()
    # Until gunicorn has its own handlers, SIGTERM must still pass through the clean-up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    cleanup, worker_cleanup = contextlib.ExitStack(), contextlib.ExitStack()
    try:
        try:
            folder.claim()
            listener = listen(host, port)
            if token_from_folder:
                settings = replace(settings, admin_token=folder.admin_token())
            logs.configure(settings)
            metrics.share_through(cleanup.enter_context(in_memory(folder.run / "metrics")))
            costly.share_through(folder.run / "costly")
            queues.share_through(folder.run / "queues.lock")
            store = choose_store(settings, folder, cleanup)
        except OSError as error:
            raise StartupError(
                f"Cannot use the data folder {folder.path}: {error}. Choose another with --data."
            ) from None

        def make_app() -> WSGIApplication:
            worker_cleanup.callback(costly.stop)
            client = store.open(worker_cleanup)
            app = create_app(settings, client)
            if not settings.redis_url:
                room.watch(app, folder.path)
            warm_up(app)
            if not store.url:
                worker_cleanup.enter_context(chores.running(settings, client, folder))
            # Objects made at start-up are never freed, so tell the garbage collector to skip them.
            gc.freeze()
            note = partial(wrong_tokens.note, app.extensions["knucklebone"])
            measured = metrics.Measured(chunks.checked(app), settings, note)
            return proxy.behind(settings.trusted_proxies, measured)

        workers = 1 if store.single_worker else workers
        token_file = folder.token_file if token_from_folder else None
        banner = _banner(_address(host, listener.getsockname()[1]), settings, store, token_file)
        tenders = [store.tend]
        if store.url:
            chores_process = ChoresProcess(folder, store.url)
            tenders.append(chores_process.tend)
            cleanup.callback(chores_process.stop)
        gunicorn = Gunicorn(
            make_app,
            listener,
            workers=workers,
            when_ready=lambda _: print(banner, flush=True),
            worker_exit=lambda _master, _worker: worker_cleanup.close(),
        )
        # The master's objects are never freed either, and searching them would slow its exit.
        gc.freeze()
        Master(gunicorn, tenders).run()
    finally:
        # Forked workers run this block too when they exit, but only the master may stop Redis.
        if os.getpid() == master:
            cleanup.close()


def _address(host: str, port: int) -> str:
    host = host.strip("[]")
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _banner(address: str, settings: Settings, store: ChosenStore, token_file: Path | None) -> str:
    token = f"$(cat {shlex.quote(str(token_file))})" if token_file else "$KNUCKLEBONE_ADMIN_TOKEN"
    public = settings.public_url or "not set (Second Life needs one: KNUCKLEBONE_PUBLIC_URL)"
    lines = [
        f"Knucklebone is running at {address}",
        f"  Store:        {store.description}",
        f"  Admin token:  in {token_file or 'KNUCKLEBONE_ADMIN_TOKEN'}",
        f"  Public URL:   {public}",
        *(f"\nNote: {note}" for note in store.notes + doubts(os.environ)),
        f"\nNext: open {settings.public_url or address} in a browser. /setup there is the guide.",
        "Or fetch a HUD script, ready to paste into a prim:",
        f'  curl -H "Authorization: Bearer {token}" \\',
        f"    {address}/v1/realms/main/scripts/rp_tools_dice.lsl",
        "Ctrl-C stops it.",
    ]
    return "\n".join(lines)
