"""Requests to a server's --http-port."""

import contextlib
import http.client
import urllib.parse

from harness import DEADLINE


def connect(server):
    return http.client.HTTPConnection("127.0.0.1", server.http_port, timeout=DEADLINE)


def fetch(server, path, headers=None, method="GET", **query):
    """The response, with its bytes as `body`."""
    if query:
        path += "?" + urllib.parse.urlencode(query)
    with contextlib.closing(connect(server)) as connection:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        response.body = response.read()
        return response


def scrape(server):
    """Each series of /metrics, with its value."""
    lines = fetch(server, "/metrics").body.decode().splitlines()
    samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return {name: float(value) for name, value in samples}
