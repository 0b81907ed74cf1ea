"""One JSON object a line on standard error, or plain lines if that is a terminal."""

import logging
import sys

import structlog
from aiohttp.http_exceptions import HttpProcessingError
from structlog.typing import Processor


def configure_logging(level: int) -> None:
    stamp: list[Processor] = [structlog.processors.add_log_level, structlog.processors.TimeStamper(fmt="iso")]
    # Both write a traceback without its local variables, which hold passwords and hidden boards.
    render: list[Processor] = (
        [structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback, sort_keys=False)]
        if sys.stderr.isatty()
        else [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    )
    # Through the standard library, which carries on when the log's disk is full.
    handler = logging.StreamHandler()
    handler.addFilter(_is_ours)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *stamp, *render]
        )
    )
    logging.raiseExceptions = False
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("arena").setLevel(level)
    # SQLAlchemy names a pool's logger after its class, and reports every connection that it drops.
    logging.getLogger("arena.store.postgresql.WatchedPool").setLevel(logging.WARNING)
    structlog.configure(
        processors=[structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )


def _is_ours(record: logging.LogRecord) -> bool:
    """Whether to keep a record. aiohttp's on a malformed request quotes a line that may be a password."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
