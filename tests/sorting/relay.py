"""Stands between spamnb and the test's Dovecot, to record commands and to cut the line."""

import asyncio
import ssl
import threading
from contextlib import contextmanager, suppress

from tests.integrations.servers import LOOPBACK


class Relay:
    def __init__(self, account):
        self.account = account
        self.commands = []
        """Without their tags."""
        self.cut_at = lambda command: False
        """If true of a command, the server gets that command, and spamnb never gets its answer."""
        self.on_cut = lambda: None
        self.url = None

    def fetched(self):
        """How many messages were downloaded."""
        fetches = [line.split()[2] for line in self.commands if "BODY" in line]
        return sum(uids.count(",") + 1 for uids in fetches)

    async def serve(self, from_client, to_client):
        server = self.account.server
        context = ssl.create_default_context(cafile=server.certificate)
        from_server, to_server = await asyncio.open_connection(
            LOOPBACK, server.port, ssl=context, server_hostname="localhost"
        )
        answers = asyncio.create_task(_forward(from_server, to_client))
        with suppress(OSError):
            while line := await from_client.readline():
                command = line.decode().split(" ", 1)[-1].strip()
                self.commands.append(command)
                to_server.write(line)
                if self.cut_at(command):
                    answers.cancel()
                    await asyncio.wait([answers])
                    to_server.write(b"DONE\r\n" * (command == "IDLE") + b"last LOGOUT\r\n")
                    await from_server.read()
                    self.on_cut()
                    break
        answers.cancel()
        to_server.transport.abort()
        to_client.transport.abort()


async def _forward(reader, writer):
    with suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
        writer.close()


@contextmanager
def relayed(account):
    relay, loop = Relay(account), asyncio.new_event_loop()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(account.server.certificate, account.server.key)
    listener = loop.run_until_complete(asyncio.start_server(relay.serve, LOOPBACK, 0, ssl=context))
    relay.url = f"imaps://{account.user}@localhost:{listener.sockets[0].getsockname()[1]}"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield relay
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        listener.close()
        for task in asyncio.all_tasks(loop):
            task.cancel()
        loop.run_until_complete(asyncio.sleep(0.01))
        loop.close()
