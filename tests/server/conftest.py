import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from served import Served, make_course


@pytest.fixture(scope="session")
def _served_course(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("served") / "course")


@pytest.fixture
def served(_served_course, tmp_path):
    """A server of the test's own. It starts no worker until something is to be graded."""
    server = Served(shutil.copytree(_served_course, tmp_path / "course"))
    yield server
    server.close()


@pytest.fixture(scope="module")
def module_served(_served_course, tmp_path_factory):
    server = Served(shutil.copytree(_served_course, tmp_path_factory.mktemp("module") / "course"))
    yield server
    server.close()


@pytest.fixture
def no_waiting_for_quiet(monkeypatch):
    monkeypatch.setattr("autograder.server.grading._QUIET_SECONDS", 0)


@pytest.fixture
def browse(chromium):
    """Open a link in a new browser. `page.audit()` fails on an axe violation or sideways scroll.

    The test also fails if a script throws, a dialog opens, or the content policy refuses anything.
    """
    problems, contexts = [], []

    def open_link(link, width=1280, **options):
        contexts.append(chromium.new_context(viewport={"width": width, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda said: "Content Security" in said.text and problems.append(said))
        page.on("dialog", lambda dialog: (problems.append(dialog), dialog.dismiss()))

        def audit():
            found = Axe().run(page)
            assert not found.violations_count, found.generate_report()
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

        page.audit = audit
        page.goto(link)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not problems
