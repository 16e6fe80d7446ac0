"""The marking page's addresses. All lie under a secret token, and answer this machine only."""

from __future__ import annotations

import hmac
import time
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import jinja2
from flask import Blueprint, Flask, abort, redirect, request, send_file
from flask.typing import ResponseReturnValue
from pydantic import ValidationError
from werkzeug import Response

from tightbound.classroom.grades.grade import worth_of
from tightbound.classroom.marking import saving, written
from tightbound.classroom.marking.graded_class import GradedClass, Snapshot, Work
from tightbound.classroom.outputs import pages
from tightbound.classroom.outputs.listing import annotated
from tightbound.classroom.sheets.rubrics import read_rubrics
from tightbound.errors import TightboundError
from tightbound.release.page import TEMPLATES as HANDOUT_TEMPLATES

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; "
    "font-src 'self'; connect-src 'self'; frame-src 'self'; frame-ancestors 'self'; "
    "form-action 'none'; base-uri 'none'"
)
_CLAIM_SECONDS = 300
_TEMPLATES = pages.TEMPLATES.overlay(
    loader=jinja2.ChoiceLoader(
        [jinja2.PackageLoader(f"tightbound.classroom.{part}") for part in ("marking", "outputs")]
    ),
    cache_size=50,
)
_TEMPLATES.tests.update(losing_points_on=Work.lost_points_on, overridden_on=Work.is_overridden_on)


def make_app(graded: GradedClass, token: str) -> Flask:
    app = Flask(__name__, static_url_path=f"/{token}/static")
    app.config["MAX_CONTENT_LENGTH"] = 1 << 20
    site, routes = _Site(graded, f"/{token}"), Blueprint("marking", __name__)
    routes.get("/")(site.home)
    routes.get("/math.woff2")(site.font)
    routes.get("/q/<question>/next")(site.next_to_mark)
    routes.get("/q/<question>/<key>")(site.question)
    routes.get("/file/<key>/<int:number>")(site.file)
    routes.post("/q/<question>/<key>/mark")(site.save_mark)
    routes.post("/q/<question>/<key>/override")(site.save_override)
    app.register_blueprint(routes, url_prefix=site.root)
    app.before_request(site.refuse_strangers)
    app.after_request(_with_safe_headers)
    app.register_error_handler(TightboundError, site.explain)
    app.register_error_handler(OSError, site.explain)
    app.register_error_handler(ValidationError, _refuse_malformed)
    return app


def _with_safe_headers(response: Response) -> Response:
    if response.mimetype != "application/pdf":  # The policy would stop the browser's own viewer.
        response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _refuse_malformed(error: ValidationError) -> ResponseReturnValue:
    return {"problem": f"{error.errors()[0]['msg']}."}, 400


class _Site:
    def __init__(self, graded: GradedClass, root: str) -> None:
        self.root = root
        self._graded = graded
        self._prompts = written.read_prompts(graded.now().assignment)
        self._open_in: dict[str, tuple[str, str, float]] = {}  # By browser: what, and since when.

    def refuse_strangers(self) -> None:
        """Another site can point its own name at this machine, or post to it from a browser."""
        is_local = urlsplit(f"//{request.host}").hostname in ("127.0.0.1", "localhost")
        is_own_page = request.origin in (None, f"http://{request.host}")
        has_token = hmac.compare_digest(request.path[: len(self.root)].encode(), self.root.encode())
        if not (is_local and is_own_page and has_token):
            abort(403, "Open the whole address that `tightbound mark` printed when it started.")

    def explain(self, error: Exception) -> ResponseReturnValue:
        if request.method == "POST":
            return {"problem": str(error)}, 409
        return _TEMPLATES.get_template("problem.html").render(
            root=self.root, problem=str(error)
        ), 409

    def home(self) -> str:
        return self._page("home.html", self._graded.now())

    def font(self) -> Response:
        return send_file(HANDOUT_TEMPLATES / "latinmodern-math.woff2", max_age=86_400)

    def question(self, question: str, key: str) -> str:
        now = self._graded.now()
        work, keys = _find(now, question, key), list(now.works)
        shown: dict[str, Any] = {"question": question, "work": work, "place": keys.index(key)}
        if question not in now.assignment.settings.written:
            listing = annotated(work.result, only=question)
            return self._page("code_question.html", now, listing=listing, **shown)
        self._open_in[_browser()] = question, key, time.monotonic()
        comments = Counter(w.grade.marks.comments.get(question) for w in now.works.values())
        rubric = read_rubrics(now.assignment).get(question)
        return self._page(
            "written_question.html",
            now,
            rubric=rubric,
            mark=saving.mark_of(work.grade, question).model_dump(),
            answers=written.answers_to(question, self._files(work), self._prompts),
            comments=[text for text, _ in comments.most_common(20) if text],
            **shown,
        )

    def next_to_mark(self, question: str) -> Response:
        """A written answer with no mark that nobody else has open, or code that lost points."""
        now, after = self._graded.now(), request.args.get("after", "")
        if question not in worth_of(now.assignment.settings):
            abort(404)
        if question in now.assignment.settings.written:
            recently = time.monotonic() - _CLAIM_SECONDS
            taken = {
                key
                for browser, (name, key, since) in list(self._open_in.items())
                if browser != _browser() and name == question and since > recently
            }
            waiting = [key for key, work in now.works.items() if question in work.grade.unmarked]
            keys = sorted(set(waiting) - {after}, key=lambda key: (key in taken, key < after, key))
        else:
            keys = [
                k for k, work in now.works.items() if k > after and work.lost_points_on(question)
            ]
        keys = keys or ([] if after else list(now.works))
        return redirect(f"{self.root}/q/{question}/{keys[0]}" if keys else f"{self.root}/")

    def file(self, key: str, number: int) -> Response:
        work = self._graded.now().works.get(key)
        files = self._files(work) if work else []
        if number >= len(files):
            abort(404)
        suffix = files[number].suffix
        kind = written.MEDIA_TYPES.get(suffix, "application/octet-stream")
        is_download = suffix not in written.MEDIA_TYPES
        return send_file(files[number], kind, is_download, f"answers{suffix}")

    def save_mark(self, question: str, key: str) -> ResponseReturnValue:
        change = saving.MarkChange.model_validate(request.json)
        with self._graded.editing() as now:
            if question not in now.assignment.settings.written:
                abort(404)
            saving.save_mark(now, _find(now, question, key), question, change)
            return saving.mark_of(self._graded.reread().works[key].grade, question).model_dump()

    def save_override(self, question: str, key: str) -> ResponseReturnValue:
        change = saving.OverrideChange.model_validate(request.json)
        with self._graded.editing() as now:
            work = None if key == "everyone" else _find(now, question, key)
            saving.save_override(now, work, question, change)
        return {}

    def _files(self, work: Work) -> list[Path]:
        return [self._graded.folder / name for name in work.grade.student.answer_files]

    def _page(self, template: str, now: Snapshot, **values: Any) -> str:
        notices = [self._graded.problem, self._prompts.problem]
        return pages.render(
            _TEMPLATES.get_template(template),
            now.assignment,
            root=self.root,
            works=list(now.works.values()),
            worth=worth_of(now.assignment.settings),
            for_everyone=now.entries.overrides.of[None],
            prompts=self._prompts,
            notices=list(filter(None, notices)),
            sheet_notices=now.entries.notices,
            hides_names=request.cookies.get("tightbound-names") == "hidden",
            **values,
        )


def _browser() -> str:
    return request.cookies.get("tightbound-browser", "")


def _find(now: Snapshot, question: str, key: str) -> Work:
    if question not in worth_of(now.assignment.settings):
        abort(404)
    if key not in now.works:
        raise TightboundError("A new run has replaced this submission. Go back to the start page.")
    return now.works[key]
