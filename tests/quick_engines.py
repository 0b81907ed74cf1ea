"""Makes the engine of a server in the test's process cheaper, with the same SQL and the same results."""

from sqlalchemy import event


class _CompiledStatements(dict):
    """SQLAlchemy's keys begin with the engine's own dialect object, so each test would compile everything."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


_COMPILED = _CompiledStatements()


def quicken(engine):
    engine.update_execution_options(compiled_cache=_COMPILED)
    if engine.dialect.name == "sqlite":
        # The tests stop servers, never the machine, so no commit need wait for the disk.
        @event.listens_for(engine, "checkout")
        def skip_fsync(connection, *_):
            connection.execute("PRAGMA synchronous=OFF")
