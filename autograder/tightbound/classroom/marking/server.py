"""Serves the marking page, and keeps the grades and feedback in step with the sheets."""

from __future__ import annotations

import logging
import secrets
import signal
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

from werkzeug.serving import make_server

from tightbound.classroom.marking.app import make_app
from tightbound.classroom.marking.graded_class import GradedClass, Stamp
from tightbound.errors import TightboundError
from tightbound.text import print_safely

_HOST = "127.0.0.1"
_POLL_SECONDS = 0.5
_REST_FACTOR = 3  # After writing the grades, it leaves the processor to the page that much longer.


def serve(folder: Path, course: Path | None, port: int) -> None:
    """Returns after Ctrl+C, with every output up to date."""
    graded, token = GradedClass(folder, course), secrets.token_urlsafe(18)
    stamp = graded.sheets_stamp()
    graded.publish()
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with socket.create_server((_HOST, port)) as listener:
        app = make_app(graded, token)
        server = make_server(_HOST, port, app, threaded=True, fd=listener.fileno())
        stop = threading.Event()
        follower = threading.Thread(target=_follow, args=(graded, stamp, stop), daemon=True)
        follower.start()
        for ending in (signal.SIGINT, signal.SIGTERM):  # In the background, SIGINT starts ignored.
            signal.signal(ending, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            print(f"Open http://{_HOST}:{listener.getsockname()[1]}/{token}/", flush=True)
            print("Every change is saved at once. Press Ctrl+C when you are done.", flush=True)
            server.serve_forever()
    stop.set()
    follower.join()
    published = graded.publish()
    lines = ["", *published.notices, f"The grades and feedback in {folder} are up to date."]
    print_safely("\n".join(lines))


def _follow(graded: GradedClass, published: Stamp, stop: threading.Event) -> None:
    pause = _POLL_SECONDS
    while not stop.wait(pause):
        started = time.monotonic()
        try:
            if (stamp := graded.sheets_stamp()) != published or graded.problem:
                graded.publish()
                published, graded.problem = stamp, ""
        except (TightboundError, OSError) as error:
            graded.problem = f"Marks are saved, but the grades are not up to date yet. {error}"
        pause = _POLL_SECONDS + _REST_FACTOR * (time.monotonic() - started)
