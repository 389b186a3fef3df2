"""The managed server's folder, which can be read without the server or its driver."""

from pathlib import Path
from typing import Any

import orjson

from medgraph.files import write_private


class ServerFolder:
    """`server.json` holds the password, the ports, and which `data-N` folder is the database."""

    def __init__(self, home: Path) -> None:
        self.path = home / "neo4j"

    def state(self) -> dict[str, Any]:
        file = self.path / "server.json"
        return dict(orjson.loads(file.read_bytes())) if file.exists() else {}

    def remember(self, **changes: Any) -> None:
        write_private(self.path / "server.json", orjson.dumps(self.state() | changes))

    @property
    def data(self) -> Path:
        return self.path / f"data-{self.state().get('generation', 0)}"

    @property
    def has_database(self) -> bool:
        return (self.data / "databases" / "neo4j").exists()

    def change_marker(self) -> list[Any]:
        """Differs after every committed write, as each is in the transaction log before it is confirmed."""
        logs = sorted((self.data / "transactions" / "neo4j").glob("neostore.transaction.db.*"))
        return [[str(log), (status := log.stat()).st_size, status.st_mtime_ns] for log in logs[-1:]]
