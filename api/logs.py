"""The service's log: one JSON object a line, on standard error."""

import logging

from pythonjsonlogger.json import JsonFormatter

log = logging.getLogger("compositor")


def start_logging(level: str) -> None:
    """Libraries are heard only from warnings up: below that they quote queries and headers."""
    handler = logging.StreamHandler()
    names = {"levelname": "level", "exc_info": "traceback"}
    handler.setFormatter(JsonFormatter(["levelname", "message"], rename_fields=names, timestamp="time"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    log.setLevel(level.upper())
