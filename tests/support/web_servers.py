"""Web servers on loopback, for tests of downloads: the system's nginx, and a mock for servers that misbehave.

Both are context managers, so a test starts one with `self.enterContext(Nginx(folder))`.
"""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self

HOST = "127.0.0.1"


def without_proxies(variables: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Returns the variables without those that would send a request for loopback to the machine's proxy."""
    return {name: value for name, value in variables.items() if not name.lower().endswith("_proxy")}


@dataclass(frozen=True)
class Request:
    path: str
    status: int
    body_bytes: int
    range: str  # "-" without that header.
    connection: int  # Equal for the requests of one connection.


class Nginx:
    """Serves `root` at `url`, which has no slash at its end. With `tls`, set SSL_CERT_FILE to `certificate`.

    `directives` go into the server's block.
    """

    def __init__(self, root: Path, tls: bool = False, directives: str = "") -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="preheat-nginx-"))
        self.certificate = self._folder / "certificate.pem"
        if tls:
            make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test"
            make += f" -addext subjectAltName=IP:{HOST} -keyout key.pem -out certificate.pem"
            subprocess.run(make.split(), cwd=self._folder, check=True, capture_output=True)
            directives += " ssl_certificate certificate.pem; ssl_certificate_key key.pem;"
        # These sockets do not listen, and so only keep other processes from being given the ports until nginx has them.
        # The second port is for requests().
        with socket.socket() as public, socket.socket() as control:
            for reserving in (public, control):
                reserving.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                reserving.bind((HOST, 0))
            port = public.getsockname()[1]
            self._control = control.getsockname()
            temporary = " ".join(
                f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
            )
            # As root it would give its folders to "nobody", whom a user namespace may lack.
            user = "user root;" if os.geteuid() == 0 else ""
            (self._folder / "nginx.conf").write_text(f"""
                {user} daemon off; master_process off; pid nginx.pid; error_log error.log; events {{}}
                http {{
                    {temporary}
                    log_format fields escape=none
                        "$request_uri\\t$status\\t$body_bytes_sent\\t$http_range\\t$connection";
                    access_log access.log fields;
                    server {{ listen {HOST}:{port} {"ssl" if tls else ""}; root "{root}"; {directives} }}
                    server {{ listen {HOST}:{self._control[1]}; access_log off; return 204; }}
                }}""")
            program = shutil.which("nginx") or "/usr/sbin/nginx"
            self._process = subprocess.Popen([program, "-p", self._folder, "-c", "nginx.conf", "-e", "error.log"])
            # It writes this file once it listens.
            while not (self._folder / "nginx.pid").exists():
                if self._process.poll() is not None:
                    raise RuntimeError((self._folder / "error.log").read_text())
                time.sleep(0.005)
        self.url = f"{'https' if tls else 'http'}://{HOST}:{port}"
        self._lines_read = 0

    def requests(self) -> list[Request]:
        """Returns the requests that have ended since the last call."""
        # nginx has one thread, so it has logged all that it answered before it answers this.
        try:
            with socket.create_connection(self._control, timeout=60) as connection:
                connection.sendall(b"GET / HTTP/1.0\r\n\r\n")
                connection.recv(1024)
        except OSError as error:
            raise RuntimeError((self._folder / "error.log").read_text()) from error
        lines = (self._folder / "access.log").read_text().splitlines()[self._lines_read :]
        self._lines_read += len(lines)
        return [
            Request(path, int(status), int(size), asked or "-", int(connection))
            for path, status, size, asked, connection in (line.split("\t") for line in lines)
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)


Answer = Callable[[BaseHTTPRequestHandler], None]


class Mock:
    """Gives every request to `answer`, which a test may replace, and closes the connection after it."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer
        self.paths: list[str] = []
        self.headers: list[dict[str, str]] = []
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                mock.paths.append(self.path)
                mock.headers.append(dict(self.headers))
                with suppress(ConnectionError):
                    mock.answer(self)

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer((HOST, 0), Handler)
        self.url = f"http://{HOST}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()


def reply(body: bytes = b"", status: int = 200, **headers: str) -> Answer:
    """Ignores a range. Write a header's dashes as underscores."""

    def answer(request: BaseHTTPRequestHandler) -> None:
        request.send_response(status)
        for name, value in ({"Content_Length": str(len(body))} | headers).items():
            if value:
                request.send_header(name.replace("_", "-"), value)
        request.end_headers()
        request.wfile.write(body)

    return answer


def cut_short(body: bytes, sent_bytes: int) -> Answer:
    """Announces the whole body, and closes the connection after its start."""
    return reply(body[:sent_bytes], Content_Length=str(len(body)))


def slowly(body: bytes) -> Answer:
    """Sends ten bytes a second."""

    def answer(request: BaseHTTPRequestHandler) -> None:
        cut_short(body, 0)(request)
        for byte in body:
            request.wfile.write(bytes([byte]))
            time.sleep(0.1)

    return answer


def endless(piece: bytes = bytes(65536), pause_s: float = 0, status: int = 200, **headers: str) -> Answer:
    """Sends a body that has no length and no end."""

    def answer(request: BaseHTTPRequestHandler) -> None:
        reply(b"", status, Content_Length="", **headers)(request)
        while True:
            request.wfile.write(piece)
            time.sleep(pause_s)

    return answer


def silent(first: Answer | None = None) -> Answer:
    """Says nothing, or nothing after `first`, until the client gives up."""

    def answer(request: BaseHTTPRequestHandler) -> None:
        if first:
            first(request)
        request.rfile.read()

    return answer
