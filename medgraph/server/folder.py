"""The managed server's folder, which can be read without the server or its driver."""

import contextlib
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from medgraph._util.files import write_private
from medgraph.errors import DatabaseError

if TYPE_CHECKING:
    import psutil

_RESERVE = 64 << 20


class ServerFolder:
    """`server.json` holds the password, the ports, and which `data-N` folder is the database.

    From an orderly stop until the next start, `stopped_at` names the database's last transaction.
    """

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

    def process(self) -> "psutil.Process | None":
        """The running server, found by its command line, which unlike a saved process id cannot go stale."""
        import psutil

        for process in psutil.process_iter(["name"]):
            with contextlib.suppress(psutil.Error):
                if "java" in (process.info["name"] or "") and f"--home-dir={self.path}" in process.cmdline():
                    return process
        return None

    def check_space(self) -> None:
        """Neo4j stops working when a write fails, so medgraph stops first."""
        if shutil.disk_usage(self.path).free < _RESERVE:
            raise DatabaseError(
                f"The disk of {self.path} is nearly full. Free some space and run the command again."
            )
