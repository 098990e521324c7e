"""A real nginx on loopback, which runs the configuration in the manual."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.commands import wait_until

_MANUAL = Path(__file__).parents[2] / "docs" / "running-a-server.md"
_MAIN = """
daemon off;
master_process off;
pid {folder}/nginx.pid;
events {{}}
http {{
    access_log {folder}/access.log;
    client_body_temp_path {folder}/body;
    proxy_temp_path {folder}/proxy;
    fastcgi_temp_path {folder}/fastcgi;
    uwsgi_temp_path {folder}/uwsgi;
    scgi_temp_path {folder}/scgi;
    root {folder}/empty;
    {server}
}}
"""


def make_certificate(folder):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    files = "-out", folder / "cert.pem", "-keyout", folder / "key.pem"
    subprocess.run([*request.split(), "-addext", "subjectAltName=DNS:localhost", *files], check=True)
    return folder / "cert.pem"


@contextmanager
def nginx(folder, port, server, changes):
    """Only the ports, the host's name and the certificate's folder differ from the manual, and `changes`."""
    if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("nginx is not installed")
    [text] = re.findall(r"```nginx\n(.*?)```", _MANUAL.read_text("utf-8"), re.DOTALL)
    local = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "school.example": "localhost",
        "/etc/ssl/school": str(folder),
        "127.0.0.1:7420": server.address,
        "127.0.0.1:7421": f"127.0.0.1:{server.web_port}",
    }
    for old, new in (local | changes).items():
        assert old in text
        text = text.replace(old, new)
    (folder / "nginx.conf").write_text(_MAIN.format(folder=folder, server=text))
    process = subprocess.Popen([program, "-e", folder / "error.log", "-c", folder / "nginx.conf"])
    try:
        wait_until(lambda: process.poll() is not None or _is_listening(port))
        assert process.poll() is None, (folder / "error.log").read_text()
        yield
    finally:
        process.terminate()
        process.wait()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
