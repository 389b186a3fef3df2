"""What every command needs first: a database of today's format with a whole vocabulary."""

from medgraph.errors import ReadOnlyDatabase
from medgraph.store.record import Record
from medgraph.workspace.session import Session


def ready(session: Session) -> Record:
    """Migrates an older format, finishes an interrupted load, or loads the default vocabulary."""
    record = session.record()
    if record.has_vocabulary and record.is_prepared:
        return record
    from medgraph.workspace import loading

    try:
        with session.writing():
            loading.make_ready(session)
            return session.record()
    except ReadOnlyDatabase:
        if not record.has_vocabulary:
            raise
        return record  # every format so far can be read as it is
