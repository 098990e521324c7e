"""A TCP proxy on loopback, whose connections can be cut."""

import contextlib
import socket
import threading


class Proxy:
    def __init__(self, port):
        self._target, self._sockets = ("127.0.0.1", port), []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.is_blocked = False
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        cut, self._sockets = self._sockets, []
        _hang_up(*cut)

    def close(self):
        _hang_up(self._listener)
        self.cut()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                try:
                    if self.is_blocked:
                        raise ConnectionRefusedError
                    far = socket.create_connection(self._target)
                except OSError:
                    near.close()
                    continue
                self._sockets += near, far
                for pair in (near, far), (far, near):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=_pump, args=pair, daemon=True).start()


def _pump(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    _hang_up(source, sink)


def _hang_up(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
        each.close()
