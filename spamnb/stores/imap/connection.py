"""One verified, logged-in connection. It never sends CLOSE or a plain EXPUNGE."""

import imaplib
import select
import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from imapclient import IMAPClient, SocketTimeout

from spamnb.errors import UnavailableError
from spamnb.stores.imap.errors import DisconnectedError, LoginError, RefusedError
from spamnb.stores.imap.secret import Secret
from spamnb.stores.imap.url import Url

_CONNECT_SECONDS, _ANSWER_SECONDS = 20, 120
_MAX_QUOTED = 200
# A SEARCH is answered in one line, and imaplib's limit would end at about 140,000 messages.
imaplib._MAXLINE = 64 << 20  # type: ignore[attr-defined]


class Connection:
    """Logs in when first used, and again when used after it was lost."""

    def __init__(self, url: Url, secret: Secret) -> None:
        self.url, self._secret = url, secret
        self._client: Any = None
        self._selected: tuple[str, int, bool] | None = None
        self.takes_keywords = False
        """Whether the selected folder would keep a new keyword."""

    @contextmanager
    def talking(self) -> Iterator[Any]:
        """The IMAPClient, with its errors turned into ours."""
        self._client = self._client or self._log_in()
        try:
            yield self._client
        except (OSError, IMAPClient.AbortError) as error:
            self.close()
            raise self._lost(error) from None
        except IMAPClient.Error as error:
            raise RefusedError(
                f"{self.url.host} refused a command ({_quoted(error)}); "
                "check the account's quota and rights, and try again"
            ) from None
        except BaseException:
            self.close()  # interrupted in the middle of an answer
            raise

    def close(self) -> None:
        client, self._client, self._selected = self._client, None, None
        if client:
            with suppress(OSError):
                client.shutdown()

    def offers(self, capability: str) -> bool:
        with self.talking() as client:
            return bool(client.has_capability(capability))

    def select(self, folder: str, writable: bool = False) -> dict[bytes, Any]:
        """What the server says of the folder now."""
        self._selected = None
        try:
            with self.talking() as client:
                status: dict[bytes, Any] = client.select_folder(folder, readonly=not writable)
        except RefusedError:
            raise RefusedError(
                f"{self.url.host} would not open the folder {folder}; "
                "check your rights to it, or have `spamnb train` leave it out with --skip"
            ) from None
        self._selected = folder, status[b"UIDVALIDITY"], writable
        self.takes_keywords = b"\\*" in status.get(b"PERMANENTFLAGS", [b"\\*"])
        return status

    def return_to(self, folder: str, validity: int, writable: bool = False) -> None:
        """Select a folder in which UIDs were listed, and make sure that they still hold."""
        if self._selected == (folder, validity, writable):
            return
        if self.select(folder, writable)[b"UIDVALIDITY"] != validity:
            raise DisconnectedError(
                f"{self.url.host} has renumbered the messages in {folder}; run the command again"
            )

    def fetch(self, uids: Sequence[int], *items: str) -> dict[int, dict[bytes, Any]]:
        with self.talking() as client:
            return dict(client.fetch(uids, items))

    def idle(self, folder: str, next_uid: int | None, seconds: float) -> None:
        """Return when the folder's UIDNEXT is not `next_uid`, it changes, or the time is up."""
        if self.select(folder).get(b"UIDNEXT") != next_uid:
            return
        try:
            with self.talking() as client:
                client.idle()
                # Any word from the server is a reason to look, so there is no need to parse it.
                select.select([client.socket()], [], [], seconds)
                client.idle_done()
        except RefusedError:  # also news that came ahead of the go-ahead, which leaves IDLE open
            self.close()
            raise

    def _log_in(self) -> Any:
        client = self._connect()
        try:
            self._authenticate(client, self._secret.reveal(self.url))
        except BaseException:
            with suppress(OSError):
                client.shutdown()
            raise
        client.normalise_times = False
        return client

    def _connect(self) -> Any:
        url, context = self.url, ssl.create_default_context()
        where = f"{url.host}:{url.port}"
        try:
            client = IMAPClient(
                url.host.strip("[]"),
                url.port,
                ssl=url.scheme == "imaps",
                ssl_context=context,
                timeout=SocketTimeout(_CONNECT_SECONDS, _ANSWER_SECONDS),
            )
            # IMAPClient sends a SEARCH in pieces, and each would wait for the last to be confirmed.
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if url.scheme == "imap":
                client.starttls(context)
        except ssl.SSLCertVerificationError as error:
            raise UnavailableError(
                f"the certificate of {url.host} cannot be trusted ({_quoted(error.verify_message)}); "
                "check the host's name, or set SSL_CERT_FILE to the certificate of its issuer"
            ) from None
        except (OSError, UnicodeError, IMAPClient.AbortError) as error:
            raise UnavailableError(
                f"cannot connect to {where} ({_quoted(error)}); check the host's name, the network "
                "and the port, which is usually 993 for imaps:// and 143 for imap://"
            ) from None
        except IMAPClient.Error as error:
            raise UnavailableError(
                f"{where} does not offer IMAP with TLS ({_quoted(error)}), so no password was sent; "
                "check the port, or try imaps://"
            ) from None
        return client

    def _authenticate(self, client: Any, secret: str) -> None:
        user = self.url.user
        try:
            if self._secret.is_token:
                client.oauth2_login(user, secret)
            elif client.has_capability("AUTH=PLAIN") or not (user + secret).isascii():
                client.plain_login(user, secret)
            else:
                client.login(user, secret)
            client.capabilities()  # they grow at login, and SELECT would drop the new list
        except (OSError, IMAPClient.Error) as error:
            # IMAPClient reports a dropped line as a failed login. UNAVAILABLE is RFC 5530's "later".
            causes = error, error.__context__
            said = str(error).replace(secret, "…") if secret else str(error)
            if "[UNAVAILABLE]" in said or any(
                isinstance(cause, OSError | IMAPClient.AbortError) for cause in causes
            ):
                raise self._lost(said) from None
            remedy = (
                "check the user name, and that --token-command prints a current access token"
                if self._secret.is_token
                else "check the user name and the password; some providers want an app password"
            )
            raise LoginError(
                f"{self.url.host} refused the login of {user} ({_quoted(said)}); {remedy}"
            ) from None

    def _lost(self, cause: object) -> DisconnectedError:
        return DisconnectedError(
            f"the connection to {self.url.host} was lost ({_quoted(cause)}); run the command again"
        )


def _quoted(cause: object) -> str:
    text = getattr(cause, "strerror", None) or str(cause)
    return text[:_MAX_QUOTED].rstrip(".")
