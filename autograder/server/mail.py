"""Send plain mail through the course's SMTP server."""

import os
import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from email.errors import MessageError
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr

from autograder.course.addresses import is_this_machine
from autograder.course.settings import MailSettings
from autograder.errors import GraderError, InputError

PASSWORD = "AUTOGRADER_SMTP_PASSWORD"
_TLS_PORT = 465


class NotSent(Exception):
    """This one message was refused. Others may still go."""


@contextmanager
def outbox(settings: MailSettings | None) -> Iterator[Callable[[str, str, str], None]]:
    """Gives `send(to, subject, text)`."""
    if settings is None:
        raise InputError("To send mail, add `mail`, with `host` and `from`, under `server`.")
    if settings.user and not os.environ.get(PASSWORD):
        raise InputError(f"Put the password of {settings.user} in the variable {PASSWORD}.")
    connection = _connect(settings)

    def send(to: str, subject: str, text: str) -> None:
        nonlocal connection
        try:
            message = _message(settings.sender, to, subject, text)
            try:
                connection.send_message(message)
            except (smtplib.SMTPServerDisconnected, smtplib.SMTPSenderRefused):
                connection.close()  # many servers take only so many messages on one connection
                connection = _connect(settings)
                connection.send_message(message)
        except (OSError, ValueError, MessageError) as error:
            raise NotSent(_reason(error)) from None

    try:
        yield send
    finally:
        with closing(connection), suppress(OSError):
            connection.quit()


def _message(sender: str, to: str, subject: str, text: str) -> EmailMessage:
    if to.count("@") != 1 or parseaddr(to)[1] != to:
        raise ValueError(f"{to!r} is not one email address" if to else "no email address is known")
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, to, " ".join(subject.split())
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = make_msgid(domain=parseaddr(sender)[1].rpartition("@")[2])
    message.set_content(text)
    return message


def _connect(settings: MailSettings) -> smtplib.SMTP:
    """With TLS, unless the server is on this machine."""
    host, port, context = settings.host, settings.port, ssl.create_default_context()
    connection = None
    try:
        if port == _TLS_PORT:
            connection = smtplib.SMTP_SSL(host, port, timeout=30, context=context)
        else:
            connection = smtplib.SMTP(host, port, timeout=30)  # type: ignore[assignment]
        assert connection
        if port != _TLS_PORT and (settings.user or not is_this_machine(host)):
            connection.starttls(context=context)
        if settings.user:
            connection.login(settings.user, os.environ[PASSWORD])
    except (OSError, UnicodeError) as error:
        if connection:
            connection.close()
        raise GraderError(
            f"Cannot send mail through {host}, port {port}: {_reason(error)}. "
            f"Check `server.mail` in course.yaml, and {PASSWORD}."
        ) from None
    return connection


def _reason(error: Exception) -> str:
    said: object = error
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        said = next(iter(error.recipients.values()))[1]
    elif isinstance(error, smtplib.SMTPResponseException):
        said = error.smtp_error
    return (said.decode(errors="replace") if isinstance(said, bytes) else str(said)).rstrip(".")
