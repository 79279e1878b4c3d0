"""The web application, and the server that runs it."""

from collections.abc import Callable, Collection
from contextlib import closing

from flask import Blueprint, Flask, render_template
from flask.typing import ResponseReturnValue
from waitress import create_server
from werkzeug.exceptions import HTTPException

from lfgdop.errors import LfgDopError
from lfgdop.formats.lfgbank import format_fragment
from lfgdop.limits import MAX_UPLOAD_BYTES
from lfgdop.running.worker import Abandoned
from lfgdop.views import html
from lfgdop.views.branches import whole_of
from lfgdop.web import browsing, editing, pages, parsing, queue, treebanking
from lfgdop.web.advice import for_page
from lfgdop.web.discriminants import KINDS, word_name
from lfgdop.web.guards import guard
from lfgdop.web.jobs import RANKER_RELAXED
from lfgdop.web.workbench import N_BEST, Workbench

_THREADS = 32


def create_app(workbench: Workbench, host_names: Collection[str] = ()) -> Flask:
    """The WSGI application. It answers to loopback's names and to ``host_names``."""
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD_BYTES
    app.config["MAX_FORM_MEMORY_SIZE"] = MAX_UPLOAD_BYTES
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 600
    app.extensions["workbench"] = workbench
    guard(app, host_names)
    figures = Blueprint("figures", __name__, html.ASSETS, "/figures", html.TEMPLATES)
    for routes in (figures, parsing.routes, treebanking.routes, editing.routes, browsing.routes):
        app.register_blueprint(routes)
    app.jinja_env.globals.update(
        html.HELPERS,
        bench=workbench,
        here=pages.here,
        afresh=pages.afresh,
        address_of=pages.address_of,
        look=pages.look,
        natural=pages.natural,
        queued=pages.queued,
        neighbour=queue.neighbour,
        format_fragment=format_fragment,
        whole_of=whole_of,
        word_name=word_name,
        EXPORTS=pages.EXPORTS,
        SETTINGS=pages.SETTINGS,
        KINDS=KINDS,
        N_BEST=N_BEST,
        RANKER_RELAXED=RANKER_RELAXED,
    )
    for kind in (LfgDopError, OSError, HTTPException):
        app.register_error_handler(kind, _error_page)
    app.register_error_handler(Abandoned, lambda _: ("", 204))
    return app


def serve(
    workbench: Workbench,
    host: str = "127.0.0.1",
    port: int = 0,
    host_names: Collection[str] = (),
    ready: Callable[[str], object] = print,
) -> None:
    """Serve until interrupted. ``ready`` gets the address once requests are taken."""
    with closing(workbench):
        app = create_app(workbench, [host, *host_names])
        name = f"[{host}]" if ":" in host else host
        try:
            # Reading ahead is how the server learns that a browser has stopped waiting.
            server = create_server(
                app, listen=f"{name}:{port}", threads=_THREADS, channel_request_lookahead=1
            )
        except (OSError, ValueError) as error:
            raise LfgDopError(f"cannot listen on {name}:{port}: {error}") from None
        bound = getattr(server, "effective_port", None) or server.effective_listen[0][1]
        ready(f"http://{name}:{bound}/")
        server.run()


def _error_page(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        return render_template("error.html", message=error.description), error.code or 500
    return render_template("error.html", message=for_page(str(error))), 400
