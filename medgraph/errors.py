"""The failures that a user can act on. Their messages name the cause and never quote a note."""


class MedgraphError(Exception):
    """Base of every expected failure; the command line prints its message without a traceback."""


class InputError(MedgraphError, ValueError):
    """A file, option or argument cannot be used as given."""


class DatabaseError(MedgraphError):
    """Neo4j cannot be started, reached or used."""


class ReadOnlyDatabase(DatabaseError):
    """The database, or its user, may not write."""


class WouldReplace(InputError):
    """A command stopped before it replaced stored work. It goes ahead with `replace=True`."""


class DownloadError(MedgraphError):
    """A download failed or did not match its checksum."""
