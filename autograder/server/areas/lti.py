"""LTI's routes are in server/lti/, and exist only if the extra `lti` is installed."""

from importlib.util import find_spec

from autograder.server.lti import area
from autograder.server.lti.hookup import hookup_of
from autograder.server.site import Site

if find_spec("pylti1p3"):
    from autograder.server.lti import arriving, staff_pages  # noqa: F401
else:

    @area.chore
    def miss_the_extra(site: Site) -> None:
        with site.service.reading() as book:
            if hookup_of(book):
                site.troubles["lti"] = (
                    "LTI is set up, but the extra `lti` is no longer installed. Nobody can come "
                    "from the LMS, and no grade is sent. Install it, and restart the server."
                )
