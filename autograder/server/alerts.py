"""Tell staff by mail of each new notice, since nobody may be looking at the server's pages."""

from autograder.server.facts import recall, remember
from autograder.server.mail import outbox
from autograder.server.site import Site


def mail_notices(site: Site) -> None:
    settings = site.course.settings
    if not settings.server.mail or not settings.server.mail.alerts:
        return
    notices = site.notices()
    with site.service.reading() as book:
        told = recall(book, "alerts", list[str]) or []
    if news := [notice for notice in notices if notice not in told]:
        with outbox(settings.server.mail) as send:
            text = "\n\n".join([*news, f"{site.url}/staff\n"])
            send(settings.server.mail.alerts, f"{settings.title} needs attention", text)
    if notices != told:
        with site.service.writing() as book:
            remember(book, "alerts", notices)
