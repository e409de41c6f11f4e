"""Invitations, as a table and through a real SMTP server on loopback."""

import csv
import email
import email.policy
import io
import re
import socket
import ssl
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from classroom import rows

from autograder.gradebook.stamps import now
from autograder.server import requests
from autograder.server.alerts import mail_notices
from autograder.server.areas.requests import mail_replies


@contextmanager
def smtp_server(served, more="", **options):
    """Yields the messages that it takes. It refuses Cy's address."""
    taken = []

    async def recipient(server, session, envelope, address, options):
        if address.startswith("cy@"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def data(server, session, envelope):
        taken.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    handler = SimpleNamespace(handle_RCPT=recipient, handle_DATA=data)
    server = Controller(handler, "127.0.0.1", port, ready_timeout=60, **options)
    server.start()
    mail = f"host: 127.0.0.1, port: {port}, from: Tiny <ml@example.edu>{more}"
    served.configure(f"server: {{url: 'https://ml.example.edu', mail: {{{mail}}}}}")
    try:
        yield taken
    finally:
        server.stop()


def holder(served, link):
    headers = {"Authorization": f"Bearer {link.rpartition('/')[2]}"}
    me = served.app.test_client().get("/api/me", headers=headers).json
    return me.get("id"), me.get("role")


def test_each_student_is_mailed_their_own_link(served):
    with smtp_server(served) as taken:
        said = served.ta("invite", "--email", expect=1)
    assert "Sent 2 links" in said and "cy: No such mailbox" in said
    assert [message["To"] for message in taken] == ["ada@example.edu", "bao@example.edu"]
    for student, message in zip(("ada", "bao"), taken, strict=True):
        [link] = re.findall(r"https://ml\.example\.edu/join/\w+", message.get_content())
        assert holder(served, link) == (student, "student")
    assert holder(served, served.tokens["ada"])[0] is None
    assert holder(served, served.tokens["cy"])[0] == "cy"  # no new link reached them


def test_a_password_goes_only_over_tls_to_a_server_that_proves_its_name(
    served, monkeypatch, tmp_path
):
    key, certificate = self_signed(tmp_path)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    tried = []

    def check(server, session, envelope, mechanism, given):
        tried.append(given.password)
        return AuthResult(success=given.password == b"s3cret", handled=False)

    invite = "invite", "--staff", "Jo Elm <jo@example.edu>", "--role", "instructor", "--email"
    with smtp_server(served, ", user: ml", authenticator=check, auth_require_tls=False):
        assert "AUTOGRADER_SMTP_PASSWORD" in served.ta(*invite, expect=2)
        monkeypatch.setenv("AUTOGRADER_SMTP_PASSWORD", "s3cret")
        assert "STARTTLS" in served.ta(*invite, expect=1)
    with smtp_server(served, ", user: ml", authenticator=check, tls_context=context) as taken:
        assert "certificate" in served.ta(*invite, expect=1)
        assert not tried
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        served.ta(*invite)
    link = re.search(r"https\S+", taken[0].get_content())[0]
    assert (tried, holder(served, link)) == ([b"s3cret"], ("Jo Elm", "instructor"))


def self_signed(folder):
    import ipaddress
    from datetime import datetime, timedelta, timezone

    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(timezone.utc)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "mail")])
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    dates = now - timedelta(days=1), now + timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    signed = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (folder / "key").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    (folder / "certificate").write_bytes(signed.public_bytes(pem))
    return folder / "key", folder / "certificate"


def test_a_broken_edit_changes_nothing_and_staff_hear_of_it_once(served):
    with smtp_server(served, ", alerts: staff@example.edu") as taken:
        served.ta.edit("course.yaml", "title: Sums", "title: Totals")
        served.site.reload()
        served.ta.edit("course.yaml", "title: Totals", "titel: Broken")
        served.site.reload()
        mail_notices(served.site)
        mail_notices(served.site)
    [message] = taken
    assert "unknown key `titel`" in message.get_content()
    served.ta.edit("course.yaml", "url: 'https://ml.example.edu', ", "")
    bearer = {"Authorization": f"Bearer {served.tokens['ada']}"}
    assert "Totals" in served.app.test_client().get("/", headers=bearer).text
    served.configure()
    assert not served.site.notices() and "Sums" in served.client("ada").text("/")


def test_links_as_a_table(served, tmp_path):
    assert "csv or .xlsx" in served.ta("invite", "--out", tmp_path / "links.txt", expect=2)
    assert holder(served, served.tokens["ada"])[0] == "ada"
    served.ta("invite", "--out", tmp_path / "links.csv")
    table = rows(tmp_path / "links.csv")
    assert list(table[0]) == ["id", "name", "email", "role", "link"]
    assert [holder(served, row["link"])[0] for row in table] == ["ada", "bao", "cy"]
    assert (tmp_path / "links.csv").stat().st_mode & 0o077 == 0
    more = (served.root / "roster.csv").read_text() + "di,=Di,,,\n"
    served.ta.book("roster", served.ta.write("more.csv", more))
    [row] = csv.DictReader(io.StringIO(served.ta("invite", "--new")))
    assert (row["name"], holder(served, row["link"])[0]) == ("'=Di", "di")


@pytest.mark.parametrize("words", [["nobody"], ["ada", "--role", "ta"], ["--revoke"], ["--email"]])
def test_a_bad_invitation_ends_no_link(module_served, words):
    module_served.ta("invite", *words, expect=2)
    assert holder(module_served, module_served.tokens["ada"])[0] == "ada"


def test_a_student_is_told_once_that_a_request_has_an_answer_but_not_what_it_is(served):
    with served.site.service.writing() as book:
        for student in ("cy", "ada", "bao"):
            requests.save(book, requests.RegradeRequest("week01", student, "double", "?", now(), 0))
    for number in (1, 2):
        served.client("ta").post(f"/staff/requests/{number}/reply", text="CANARY")
    with smtp_server(served) as taken:
        mail_replies(served.site)
        mail_replies(served.site)
    [mail] = taken
    assert mail["To"] == "ada@example.edu" and "CANARY" not in str(mail)
    assert "https://ml.example.edu/weeks/week01" in mail.get_content()
