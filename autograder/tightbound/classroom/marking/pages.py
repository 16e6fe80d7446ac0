"""Draws the marking page's views of a class, and chooses the answer that comes next."""

from __future__ import annotations

import getpass
import time
from collections.abc import Sequence
from functools import partial
from typing import Any
from urllib.parse import unquote

import jinja2
from flask import abort, redirect, request
from werkzeug import Response

from tightbound.classroom.decisions.conflicts import conflicts
from tightbound.classroom.decisions.decision import EVERYONE, DecisionKind, Topic
from tightbound.classroom.decisions.marks import overrides_of, team_decisions
from tightbound.classroom.decisions.rubrics import earnable, read_rubrics, rubric_items
from tightbound.classroom.decisions.wording import describe_author, describe_topic, describe_value
from tightbound.classroom.grades.copies import solution_code
from tightbound.classroom.grades.fingerprints import answering
from tightbound.classroom.grades.grade import is_marked_on_other_answers, staleness_warning
from tightbound.classroom.grades.timing import class_timings
from tightbound.classroom.marking import answer_pane, written
from tightbound.classroom.marking.comment_keys import CommentKeys
from tightbound.classroom.marking.graded_class import (
    AnswerGroup,
    ClassView,
    GradedClass,
    GradedWork,
)
from tightbound.classroom.marking.hiding import hider
from tightbound.classroom.marking.history import DecisionHistory
from tightbound.classroom.outputs import pages
from tightbound.classroom.outputs.listing import annotated, excerpts

_CLAIM_SECONDS = 300  # For that long, an answer that one browser has open comes last in the others.
_MAX_NAME_CHARACTERS = 60
TEMPLATES = pages.TEMPLATES.overlay(
    loader=jinja2.ChoiceLoader(
        [jinja2.PackageLoader(f"tightbound.classroom.{part}") for part in ("marking", "outputs")]
    ),
    cache_size=50,
)
TEMPLATES.tests.update(wrong_in=GradedWork.is_wrong_in)
TEMPLATES.filters.update(maker=describe_author)


def marker_name() -> str:
    """Return the marker's name from the browser's cookie, or else the system's user name."""
    typed = unquote(request.cookies.get("tightbound-marker", "")).strip()
    try:
        return typed[:_MAX_NAME_CHARACTERS] or getpass.getuser()
    except (KeyError, OSError):  # The system knows no name for the user.
        return "staff"


def is_marked(view: ClassView, work: GradedWork, question: str) -> bool:
    """Return True if a written answer is marked or overridden, or was never handed in."""
    if question in work.student.unanswered or is_overridden(view, work, question):
        return True
    return bool(team_decisions(view.book, work.student, "mark", question))


def is_overridden(view: ClassView, work: GradedWork, question: str) -> bool:
    return view.book.current(Topic("override", question, work.student.id)) is not None


def is_seen(view: ClassView, group: AnswerGroup) -> bool:
    """Return True if staff have marked this group of wrong answers, or overridden each one."""
    return view.book.current(group.topic) is not None or all(
        is_overridden(view, work, group.question) for work in group.works
    )


class Pages:
    """Renders the marking page's HTML, and remembers what each browser has open."""

    def __init__(self, graded: GradedClass, root: str) -> None:
        self._graded, self._root = graded, root
        with graded.now() as view:
            self._prompts = written.read_prompts(view.assignment)
        self._comment_keys = CommentKeys()
        self._open_in: dict[str, tuple[object, float]] = {}  # By browser: what, and since when.

    def home(self, view: ClassView) -> str:
        """Return the start page, with its conflicts, questions, groups and students."""
        book, works = view.book, list(view.works.values())
        timings, _ = class_timings(view.record.students, view.assignment, book)
        disputed = conflicts(book)
        return self._render(
            "home.html",
            view,
            grades={work: view.grade(work, timings[work.student]) for work in works},
            progress={q: _progress(view, q) for q in book.settings.written},
            overridden={
                question: sum(is_overridden(view, work, question) for work in works)
                for question in book.settings.questions
            },
            groups=[(group, is_seen(view, group)) for group in view.groups.values()],
            shares={topic: book.current(topic) for topic in view.groups},
            disputes=[
                (
                    describe_topic(book, topic, not _hides_names()),
                    self._address(view, topic),
                    DecisionHistory(book, [topic]),
                )
                for topic in disputed
            ],
            seen=DecisionHistory(book, disputed).seen,
        )

    def question(self, view: ClassView, question: str, key: str) -> str:
        """Return the page for one submission's answer to a written or autograded question."""
        book, work = view.book, view.work(key)
        shown = self._answer_context(view, work, question)
        rest = [Topic("override", question, EVERYONE)]
        rubric = [Topic("item", question, item) for item in book.subjects("item", question)]
        shown["seen"] = [*shown["history"].seen, *DecisionHistory(book, [*rest, *rubric]).seen]
        if question not in book.settings.written:
            outcome = work.outcomes.get(question)
            group = view.groups.get(Topic("group", question, outcome.behaviour if outcome else ""))
            listing = annotated(work.result, book.settings.answer_names, only=question)
            return self._render("code_question.html", view, listing=listing, group=group, **shown)
        self._open_in[_browser()] = (question, work.key), time.monotonic()
        files = [self._graded.folder / name for name in work.student.answer_files]
        items, address = rubric_items(book, question), f"{self._root}/file/{work.key}"
        return self._render(
            "written_question.html",
            view,
            model=read_rubrics(view.assignment).get(question),
            items=items,
            earnable=earnable(items),
            rubric_history=DecisionHistory(book, rubric),
            progress=_progress(view, question),
            answer=answer_pane.render(question, files, self._prompts, address, work.student.flags),
            comments=self._comment_keys.offered(book, question),
            **shown,
        )

    def standing(self, view: ClassView, work: GradedWork, question: str) -> str:
        """Return the HTML of a question's history and warnings, which is redrawn after a save."""
        return self._render("standing.html", view, **self._answer_context(view, work, question))

    def group(self, view: ClassView, question: str, behaviour: str, member: int) -> str:
        """Return the page for a group of answers, showing the one numbered `member`."""
        group = view.group(question, behaviour)
        member %= len(group.works)
        self._open_in[_browser()] = group.topic, time.monotonic()
        work, history = group.works[member], DecisionHistory(view.book, [group.topic])
        peers = [other for other in view.groups.values() if other.is_estimate == group.is_estimate]
        given, answers = view.book.current(group.topic), view.book.settings.answer_names
        reference = solution_code(view.assignment)[view.assignment.reference.name]
        return self._render(
            "group.html",
            view,
            group=group,
            question=question,
            member=member,
            work=work,
            grade=view.grade(work),
            hide=self._hider(view, work),
            listing=annotated(work.result, answers, only=question),
            reference=excerpts(reference, answering(reference, answers, question)),
            given=given.value if given else None,
            done=sum(is_seen(view, peer) for peer in peers),
            peers=len(peers),
            comments=self._comment_keys.offered(view.book, question),
            history=history,
            seen=history.seen,
        )

    def group_standing(self, view: ClassView, group: AnswerGroup) -> str:
        """Return the HTML of an answer group's history, which is redrawn after a save."""
        return self._render("history.html", view, history=DecisionHistory(view.book, [group.topic]))

    def file(self, view: ClassView, key: str, number: int) -> Response:
        """Return the HTTP response with one of a submission's written-answer files."""
        names = view.work(key).student.answer_files
        if number >= len(names):
            abort(404)
        return answer_pane.send(self._graded.folder / names[number])

    def next_answer(self, view: ClassView, question: str) -> Response:
        """Redirect to the next unmarked written answer, or the next wrong autograded one."""
        after = request.args.get("after", "")
        works = [work for work in view.works.values() if work.key != after]
        if question in view.book.settings.written:
            taken = self._open_elsewhere()
            waiting = [work for work in works if not is_marked(view, work, question)]
            waiting.sort(key=lambda work: ((question, work.key) in taken, work.key < after))
        else:
            waiting = [work for work in works if work.key > after and work.is_wrong_in(question)]
        if waiting := waiting or ([] if after else works):
            return redirect(f"{self._root}/q/{question}/{waiting[0].key}")
        return redirect(f"{self._root}/")

    def next_group(self, view: ClassView, question: str = "", behaviour: str = "") -> Response:
        """Redirect to the next unmarked group of wrong answers, estimated marks first."""
        groups = list(view.groups.values())
        if after := view.groups.get(Topic("group", question, behaviour)):
            place = groups.index(after)
            groups = groups[place + 1 :] + groups[:place]
            groups = [group for group in groups if group.is_estimate == after.is_estimate]
        taken = self._open_elsewhere()
        waiting = [group for group in groups if not is_seen(view, group)]
        chosen = min(waiting, key=lambda g: (not g.is_estimate, g.topic in taken), default=None)
        return redirect(self._address(view, chosen.topic) if chosen else f"{self._root}/")

    def _answer_context(self, view: ClassView, work: GradedWork, question: str) -> dict[str, Any]:
        """Return the template values that describe one submission's answer to one question."""
        kinds: Sequence[DecisionKind] = ("mark", "comment", "override")
        topics = [Topic(kind, question, student.id) for kind in kinds for student in work.students]
        grade, student = view.grade(work), work.student
        doubt = staleness_warning(grade, question)
        doubted = team_decisions(view.book, student, "override", question)
        if not doubt and is_marked_on_other_answers(grade, question):
            doubt = "The written answers have changed since this was marked."
            doubted = team_decisions(view.book, student, "mark", question)
        return {
            "question": question,
            "work": work,
            "grade": grade,
            "hide": self._hider(view, work),
            "history": DecisionHistory(view.book, topics),
            "doubt": doubt,
            "doubted": doubted[0] if doubt and doubted else None,
        }

    def _address(self, view: ClassView, topic: Topic) -> str:
        """Return the URL of the page for the answer or group that a decision is about, or ""."""
        if topic in view.groups:
            return f"{self._root}/g/{topic.question}/{topic.subject}/0"
        work = view.work_of(topic.subject)
        return f"{self._root}/q/{topic.question}/{work.key}" if work and topic.question else ""

    def _hider(self, view: ClassView, work: GradedWork) -> object:
        return hider(work, view.assignment.name) if _hides_names() else lambda html: html

    def _open_elsewhere(self) -> set[object]:
        """Return the answers and groups that other markers' browsers have opened recently."""
        recently, own = time.monotonic() - _CLAIM_SECONDS, _browser()
        opened = self._open_in.items()
        return {what for browser, (what, since) in opened if browser != own and since > recently}

    def _render(self, template: str, view: ClassView, **values: Any) -> str:
        return pages.render(
            TEMPLATES.get_template(template),
            view.assignment,
            root=self._root,
            works=view.works,
            worth=view.book.settings.worth,
            for_everyone=overrides_of(view.book, EVERYONE),
            prompts=self._prompts,
            problem=self._graded.problem,
            sheets=view.sheets,
            book=view.book,
            describe=partial(describe_value, view.book),
            marker=marker_name(),
            hides_names=_hides_names(),
            **values,
        )


def _progress(view: ClassView, question: str) -> tuple[int, int]:
    """Return how many answers to a written question are marked, and how many were handed in."""
    answered = [work for work in view.works.values() if question not in work.student.unanswered]
    return sum(is_marked(view, work, question) for work in answered), len(answered)


def _browser() -> str:
    return request.cookies.get("tightbound-browser", "")


def _hides_names() -> bool:
    return request.cookies.get("tightbound-names") == "hidden"
