"""The buffer trace, and what is predicted from it."""

from itertools import takewhile
from typing import Any

from ..values import Text
from ._link import value


def record_history(*params: str) -> Any:
    """Start to record the named buffers."""
    return value("record-history", *map(Text, params))


def stop_recording_history(*params: str) -> Any:
    """Stop recording the named buffers."""
    return value("stop-recording-history", *map(Text, params))


def get_history_data(history: str, *params: Any) -> Any:
    """What has been recorded, as JSON text."""
    return value("get-history-data", Text(history), *params)


def history_data_available(history: str, file: Any = False, *params: Any) -> Any:
    """Whether anything has been recorded."""
    return value("history-data-available", Text(history), *params)


def process_history_data(
    processor: str, file: Any = False, data_params: Any = None, processor_params: Any = None
) -> Any:
    """Module demand or the BOLD response, as JSON text."""
    return value("process-history-data", Text(processor), file, data_params, processor_params)


def save_history_data(history: str, file: str, comment: str = "", *params: Any) -> Any:
    """Write what has been recorded to a file."""
    return value("save-history-data", Text(history), Text(file), Text(comment), *params)


def predict_bold_response(start: float | None = None, end: float | None = None, output: Any = None) -> Any:
    """The BOLD response of each recorded module, for each scan."""
    return value("predict-bold-response", *takewhile(lambda it: it is not None, (start, end, output)))
