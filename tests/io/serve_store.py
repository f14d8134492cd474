"""Serve the current directory on loopback, with faults, until standard input closes.

Usage: serve_store.py [CERTIFICATE]. Prints its port.
The first part of each path names the fault, and each request is added to requests.log.
"""

import socket
import ssl
import sys
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

seen: Counter[str] = Counter()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: object) -> None:
        pass

    def answer(self, status: int, body: bytes = b"", **headers: object) -> None:
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def misbehave(self, fault: str, key: str) -> bool:
        """Answer wrongly if the fault applies: most only to chunks of t, and `-once` to a first try."""
        is_chunk = "/t/" in key and key[-1].isdigit()
        if fault == "stop":
            self.server.shutdown()
            self.server.server_close()
            self.close_connection = True
        elif fault == "moved":
            self.answer(302, Location=f"/sound/{key}")
        elif fault == "private" or (fault == "unlisted" and not Path(key).is_file()):
            self.answer(403)
        elif not is_chunk or (fault.endswith("-once") and seen[self.path] > 1):
            return False
        elif fault.startswith("busy"):
            self.answer(503)
        elif fault.startswith("page"):
            self.answer(200, b"<html>Log in</html>")
        elif fault.startswith(("cut", "huge")):
            self.answer(200, b"abc", Content_Length=10**12 if fault == "huge" else 50)
            self.close_connection = True
        elif fault.startswith("silent"):
            time.sleep(30)
        else:
            return False
        return True

    def do_GET(self) -> None:
        seen[self.path] += 1
        _, fault, key = self.path.split("?")[0].split("/", 2)
        with Path("requests.log").open("a") as log:
            log.write(f"{key} {self.headers.get('Range', '')}\n")
        path = Path(key)
        if self.misbehave(fault, key):
            return
        if path.is_dir():
            self.answer(
                200,
                "".join(f'<a href="{child.name}/">' for child in path.iterdir() if child.is_dir()).encode(),
            )
        elif not path.is_file():
            self.answer(404, b"<html>Not found</html>")
        elif "Range" in self.headers and fault != "rangeless":
            first, last = self.headers["Range"].removeprefix("bytes=").split("-")
            self.answer(
                206, path.read_bytes()[slice(int(first), int(last) + 1) if first else slice(-int(last), None)]
            )
        else:
            self.answer(200, path.read_bytes(), ETag=path.stat().st_mtime_ns)


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients hang up on purpose."""


def main() -> None:
    # Keeps the port ours after the `stop` fault, so that a refused request reaches nobody else.
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    server = Server(holder.getsockname(), Handler)
    if len(sys.argv) > 1:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(sys.argv[1])
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
