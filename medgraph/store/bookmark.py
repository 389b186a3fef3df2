"""The managed server's last transaction, asked over Neo4j's Query API, since the driver is slow to import."""

from base64 import b64encode
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException

import orjson

from medgraph.store.library import query

_PATIENCE = 10  # seconds


def bookmark_over_http(host: str, port: int, password: str) -> list[str] | None:
    """As `Database.last_transaction`, or None if the server gives none. Unlike urllib, this heeds no proxy."""
    login = b64encode(f"neo4j:{password}".encode()).decode()
    headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
    body = orjson.dumps({"statement": query("record/ping").text})
    try:
        with closing(HTTPConnection(host, port, timeout=_PATIENCE)) as connection:
            connection.request("POST", "/db/neo4j/query/v2", body, headers)
            response = connection.getresponse()
            if response.status != HTTPStatus.ACCEPTED:
                return None
            return sorted(orjson.loads(response.read()).get("bookmarks", ())) or None
    except (OSError, HTTPException, orjson.JSONDecodeError):
        return None
