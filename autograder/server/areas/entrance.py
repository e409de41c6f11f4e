"""Signing in and out, and what needs no sign-in."""

import mimetypes

from flask import Response, abort, g, jsonify, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from autograder.server.access import ANYONE, MEMBERS, Area, holder_of, sign_in, site
from autograder.server.pages import render, static_files

area = Area("entrance")


@area.get("/join/<token>", ANYONE)
def join(token: str) -> ResponseReturnValue:
    holder = holder_of(token)
    if g.viewer and g.viewer.account.id != holder.account.id:
        # Or a classmate's link could quietly make them hand their work in as that classmate's.
        return render("switch.html", holder=holder, token=token)
    sign_in(holder.account)
    return redirect("/", 303)


@area.post("/join", ANYONE)
def switch() -> ResponseReturnValue:
    """For a link that is pasted, or confirmed."""
    sign_in(holder_of(request.form.get("link", "").strip(" <>/\n").rpartition("/")[2]).account)
    return redirect("/", 303)


@area.post("/leave", MEMBERS)
def leave() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for("student.home"), 303)


@area.get("/health", ANYONE)
def health() -> ResponseReturnValue:
    problems = site().health()
    return jsonify(ok=not problems, problems=problems), 503 if problems else 200


@area.get("/static/<name>", ANYONE)
def static(name: str) -> ResponseReturnValue:
    content = static_files().get(name) or abort(404, "There is no such file.")
    forever = {"Cache-Control": "private, max-age=31536000, immutable"}  # its address has its hash
    return Response(content, mimetype=mimetypes.guess_type(name)[0], headers=forever)
