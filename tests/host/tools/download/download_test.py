"""The download client, against nginx and against servers that misbehave."""

import hashlib
import os
import random
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from web_servers import HOST, Answer, Mock, Nginx, cut_short, endless, reply, silent, without_proxies

DRIVER = Path(os.environ["BUILD_FOLDER"]) / "tests/bin/download_driver"
REFUSED = 2
UNREACHABLE, NOT_FOUND, BAD_ANSWER, TOO_LARGE, OUT_OF_TIME, STALLED, CANCELLED, WRONG_CONTENT = range(10, 18)
CONTENT = random.Random(1).randbytes(300_000)
HASH = hashlib.sha256(CONTENT).hexdigest()


class Downloads(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="preheat-download-")))
        self.root = self.folder / "root"
        self.root.mkdir()
        (self.root / "content").write_bytes(CONTENT)
        self.file = self.folder / "file"
        self.partial = self.folder / "file.part"
        self.variables = without_proxies()

    def nginx(self, tls: bool = False, directives: str = "") -> Nginx:
        return self.enterContext(Nginx(self.root, tls, directives))

    def mock(self, answer: Answer) -> Mock:
        return self.enterContext(Mock(answer))

    def attempt(self, *steps: object) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run([DRIVER, *map(str, steps)], env=self.variables, capture_output=True, timeout=60)

    def output(self, *steps: object) -> bytes:
        result = self.attempt(*steps)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def fails(self, cause: int, text: str, *steps: object) -> str:
        result = self.attempt(*steps)
        self.assertEqual(result.returncode, cause, result.stderr)
        self.assertIn(text, result.stderr.decode())
        return result.stderr.decode()

    def test_two_downloads_share_a_connection(self) -> None:
        server = self.nginx()
        self.assertEqual(self.output(*["get", f"{server.url}/content"] * 2), CONTENT * 2)
        first, second = server.requests()
        self.assertEqual(first.connection, second.connection)

    def test_a_request_tells_nothing_about_the_machine(self) -> None:
        server = self.mock(reply(b"a"))
        self.output("get", server.url)
        self.assertEqual(server.headers, [{"Host": server.url[7:], "User-Agent": "preheat", "Accept": "*/*"}])

    def test_https_needs_a_trusted_certificate_for_that_host(self) -> None:
        server = self.nginx(tls=True)
        self.fails(BAD_ANSWER, "certificate", "get", f"{server.url}/content")
        self.variables["SSL_CERT_FILE"] = str(server.certificate)
        self.assertEqual(self.output("get", f"{server.url}/content"), CONTENT)
        self.fails(BAD_ANSWER, "certificate", "get", server.url.replace(HOST, "localhost") + "/content")

    def test_a_redirect_may_lead_to_https_but_not_away_from_it(self) -> None:
        plain = self.mock(reply(b"plain"))
        secure = self.nginx(
            True, f"location /down {{ return 302 {plain.url}; }} location /a {{ return 301 /content; }}"
        )
        self.variables["SSL_CERT_FILE"] = str(secure.certificate)
        self.assertEqual(self.output("get", self.mock(reply(status=307, Location=f"{secure.url}/a")).url), CONTENT)
        for url in (f"{secure.url}/down", self.mock(reply(status=302, Location=f"{secure.url}/down")).url):
            self.fails(BAD_ANSWER, "which is not encrypted", "get", url)
        self.assertEqual(plain.paths, [])

    def test_only_http_and_https_are_spoken(self) -> None:
        local = (self.root / "content").as_uri()
        self.fails(REFUSED, "only URLs that start with https://", "get", local)
        self.fails(REFUSED, "only URLs that start with https://", "get", self.root / "content")
        self.fails(REFUSED, "is not a valid URL", "get", f"http://{HOST}:port/")
        self.fails(BAD_ANSWER, "only URLs that start", "get", self.mock(reply(status=302, Location=local)).url)

    def test_redirects_end(self) -> None:
        server = self.mock(reply(status=302, Location="/again"))
        self.fails(BAD_ANSWER, "more than 10 times", "get", server.url)
        self.assertEqual(len(server.paths), 11)
        self.fails(TOO_LARGE, "does not end", "get", self.mock(endless(status=302, Location="/again")).url)

    def test_a_status_is_named_and_its_body_is_not_read(self) -> None:
        self.fails(NOT_FOUND, "/absent: the server has no such file", "get", f"{self.nginx().url}/absent")
        self.fails(BAD_ANSWER, "HTTP status 503", "get", self.mock(endless(status=503)).url)
        self.fails(BAD_ANSWER, "HTTP status 206", "get", self.mock(reply(b"part", 206)).url)

    def test_a_closed_port_is_unreachable_and_the_message_keeps_secrets(self) -> None:
        with socket.socket() as not_listening:
            not_listening.bind((HOST, 0))
            place = f"{HOST}:{not_listening.getsockname()[1]}/a"
            message = self.fails(UNREACHABLE, f"http://{place}: ", "get", f"http://me:secret@{place}?token=secret")
        self.assertNotIn("secret", message)

    def test_the_size_limit_is_exact(self) -> None:
        for answer in (reply(CONTENT), reply(CONTENT, Content_Length="")):
            url = self.mock(answer).url
            self.assertEqual(self.output("max_bytes", len(CONTENT), "get", url), CONTENT)
            self.fails(TOO_LARGE, "limit", "max_bytes", len(CONTENT) - 1, "get", url)
        announced = self.mock(silent(reply(Content_Length=str(1 << 40))))
        self.fails(TOO_LARGE, f"has {1 << 40} bytes", "get", announced.url)

    def test_an_answer_that_never_ends_is_stopped_and_named(self) -> None:
        self.fails(TOO_LARGE, "does not end", "get_file", self.mock(endless()).url, self.file, HASH)
        self.assertEqual(list(self.folder.iterdir()), [self.root])
        dripping = self.mock(endless(b"a", 0.01)).url
        self.fails(STALLED, " s", "stall_ms", 300, "get", dripping)
        self.fails(OUT_OF_TIME, "in time", "deadline_ms", 300, "get", dripping)
        mute = self.mock(silent()).url
        self.fails(STALLED, "did not answer in 0.2 s", "stall_ms", 200, "get", mute)
        self.fails(OUT_OF_TIME, "did not answer in time", "deadline_ms", 200, "get", mute)

    def test_progress_is_reported_and_can_cancel(self) -> None:
        result = self.attempt(
            "cancel_at", 5000, "get_file", self.mock(silent(cut_short(CONTENT, 5000))).url, self.file, HASH
        )
        self.assertEqual((result.returncode, result.stdout.split()[-1]), (CANCELLED, b"5000/300000"))
        lines = self.output("cancel_at", 1 << 20, "get_file", f"{self.nginx().url}/content", self.file, HASH)
        self.assertEqual(lines.split()[-1], b"300000/300000")

    def test_a_broken_download_is_resumed(self) -> None:
        self.fails(
            BAD_ANSWER, "cannot be downloaded", "get_file", self.mock(cut_short(CONTENT, 100_000)).url, self.file, HASH
        )
        self.assertFalse(self.file.exists())
        server = self.nginx()
        self.output("get_file", f"{server.url}/content", self.file, HASH)
        self.assertEqual([(one.range, one.body_bytes) for one in server.requests()], [("bytes=100000-", 200_000)])
        self.assertEqual(self.file.read_bytes(), CONTENT)
        self.assertFalse(self.partial.exists())

    def test_a_partial_file_that_cannot_be_resumed_is_replaced(self) -> None:
        with_ranges, without_ranges = f"{self.nginx().url}/content", self.mock(reply(CONTENT)).url
        for url in (with_ranges, without_ranges):
            for start in (b"", CONTENT[:9], b"of another file", CONTENT, CONTENT + b"more", CONTENT * 4):
                self.partial.write_bytes(start)
                self.output("get_file", url, self.file, HASH)
                self.assertEqual(self.file.read_bytes(), CONTENT)
                self.file.unlink()

    def test_wrong_content_leaves_the_file_as_it_was(self) -> None:
        self.file.write_bytes(b"before")
        for wrong in (CONTENT[:-1] + b"?", b""):
            server = self.mock(reply(wrong))
            self.fails(WRONG_CONTENT, f"but {HASH} is expected", "get_file", server.url, self.file, HASH)
            self.assertEqual((self.file.read_bytes(), self.partial.exists(), len(server.paths)), (b"before", False, 1))

    def test_the_proxy_variables_are_honoured(self) -> None:
        proxy, server = self.mock(reply(b"from the proxy")), self.mock(reply(b"direct"))
        self.variables["http_proxy"] = proxy.url
        self.assertEqual(self.output("get", f"{server.url}/a"), b"from the proxy")
        self.assertEqual((proxy.paths, server.paths), ([f"{server.url}/a"], []))
        self.variables["no_proxy"] = HOST
        self.assertEqual(self.output("get", f"{server.url}/a"), b"direct")

    def test_urls_are_joined(self) -> None:
        start = f"http://{HOST}"
        for step, url, more, expected in (
            ("below", "", "a/b", "/a/b"),
            ("below", "/my%20lists", "a b?#%", "/my%20lists/a%20b%3F%23%25"),
            ("below", "/my lists/?token=a%2Fb", "a", "/my%20lists/a?token=a%2Fb"),
            ("suffix", "/set.zip?a=1", ".minisig", "/set.zip.minisig?a=1"),
        ):
            self.assertEqual(self.output(step, start + url, more).decode().lower(), (start + expected).lower())


if __name__ == "__main__":
    unittest.main(verbosity=2)
