"""The home's copy of each dataset's latest model, which explains its documents on request."""

from pathlib import Path
from typing import TYPE_CHECKING

import xxhash

from medgraph.workspace.session import Session

if TYPE_CHECKING:
    from medgraph.classify.model import Model

_FOLDER = "models"
_BYTES_AT_ONCE = 1 << 20


def save_copy(session: Session, model: "Model") -> str:
    """Gives the file's name, which follows from its content. The caller holds the write lock."""
    path, digest = session.private(_FOLDER) / "new.model", xxhash.xxh3_64()
    path.unlink(missing_ok=True)
    model.save(path)
    with path.open("rb") as stream:
        while piece := stream.read(_BYTES_AT_ONCE):
            digest.update(piece)
    return path.replace(path.with_stem(digest.hexdigest())).name


def model_files(session: Session) -> dict[str, Path]:
    return {path.name: path for path in (session.home / _FOLDER).glob("*.model")}


def drop_unused_models(session: Session) -> None:
    """The caller holds the write lock."""
    used = {row["file"] for row in session.database.run("evidence/models")}
    for name, path in model_files(session).items():
        if name not in used:
            path.unlink()
