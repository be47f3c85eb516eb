"""Loading, running and scheduling."""

import os
from typing import Any

from ..values import File
from ._link import remote, session, value, values


def load_act_r_model(path: File) -> Any:
    """Load a model file."""
    return value("load-act-r-model", os.fspath(path))


def load_act_r_code(path: File) -> Any:
    """Load a file of Lisp."""
    return value("load-act-r-code", os.fspath(path))


def reset() -> Any:
    """Set the clock to zero and build every model again."""
    return value("reset")


def reload(compile: bool = False) -> Any:
    """Load the last model file again."""
    return value("reload", compile)


def mp_models() -> Any:
    """The names of the models."""
    return value("mp-models")


def current_model() -> Any:
    """The name of the model that commands go to."""
    return value("current-model")


def run(time: float, real_time: Any = False) -> Any:
    """Run until the time is up or nothing is left to do. Gives the time, the events, and whether a break ended it."""
    return values("run", time, real_time)


def run_full_time(time: float, real_time: Any = False) -> Any:
    """Run for exactly that time."""
    return values("run-full-time", time, real_time)


def run_until_time(time: float, real_time: Any = False) -> Any:
    """Run until the clock shows that time."""
    return values("run-until-time", time, real_time)


def run_n_events(event_count: int, real_time: Any = False) -> Any:
    """Run that many events."""
    return values("run-n-events", event_count, real_time)


def run_until_condition(condition: str, real_time: Any = False) -> Any:
    """Run until the command of that name returns true."""
    return values("run-until-condition", condition, real_time)


def running() -> Any:
    """Whether a run is in progress."""
    return value("act-r-running-p")


def get_time(model_time: bool = True) -> Any:
    """The simulated time, in milliseconds."""
    return value("get-time", model_time)


def mp_time() -> Any:
    """The simulated time, in seconds."""
    return value("mp-time")


def mp_time_ms() -> Any:
    """The simulated time, in milliseconds."""
    return value("mp-time-ms")


def mp_show_queue(indicate_traced: bool = False) -> Any:
    """Print the scheduled events."""
    return value("mp-show-queue", indicate_traced)


def schedule_event(
    time: float,
    action: str,
    params: Any = None,
    module: str = ":NONE",
    priority: Any = 0,
    maintenance: bool = False,
    destination: str | None = None,
    details: str | None = None,
    output: Any = True,
    time_in_ms: bool = False,
    precondition: str | None = None,
) -> Any:
    """Have a command called at a time."""
    return value(
        "schedule-event",
        time,
        action,
        params=params,
        module=module,
        priority=priority,
        maintenance=maintenance,
        destination=destination,
        details=details,
        output=output,
        time_in_ms=time_in_ms,
        precondition=precondition,
    )


def schedule_event_now(
    action: str,
    params: Any = None,
    module: str = ":NONE",
    priority: Any = 0,
    maintenance: bool = False,
    destination: str | None = None,
    details: str | None = None,
    output: Any = True,
    precondition: str | None = None,
) -> Any:
    """Have a command called at the present time."""
    return value(
        "schedule-event-now",
        action,
        params=params,
        module=module,
        priority=priority,
        maintenance=maintenance,
        destination=destination,
        details=details,
        output=output,
        precondition=precondition,
    )


def schedule_event_relative(
    time_delay: float,
    action: str,
    params: Any = None,
    module: str = ":NONE",
    priority: Any = 0,
    maintenance: bool = False,
    destination: str | None = None,
    details: str | None = None,
    output: Any = True,
    time_in_ms: bool = False,
    precondition: str | None = None,
) -> Any:
    """Have a command called after a delay."""
    return value(
        "schedule-event-relative",
        time_delay,
        action,
        params=params,
        module=module,
        priority=priority,
        maintenance=maintenance,
        destination=destination,
        details=details,
        output=output,
        time_in_ms=time_in_ms,
        precondition=precondition,
    )


def schedule_event_after_module(
    after_module: str,
    action: str,
    params: Any = None,
    module: str = ":NONE",
    maintenance: bool = False,
    destination: str | None = None,
    details: str | None = None,
    output: Any = True,
    precondition: str | None = None,
    dynamic: bool = False,
    delay: Any = True,
    include_maintenance: bool = False,
) -> Any:
    """Have a command called after a module's next event."""
    return values(
        "schedule-event-after-module",
        after_module,
        action,
        params=params,
        module=module,
        maintenance=maintenance,
        destination=destination,
        details=details,
        output=output,
        precondition=precondition,
        dynamic=dynamic,
        delay=delay,
        include_maintenance=include_maintenance,
    )


def schedule_break_relative(
    time_delay: float, time_in_ms: bool = False, priority: Any = ":max", details: str | None = None
) -> Any:
    """Stop the run after a delay."""
    return value("schedule-break-relative", time_delay, time_in_ms=time_in_ms, priority=priority, details=details)


def schedule_set_buffer_chunk(
    buffer: str,
    chunk: Any,
    time: float,
    module: str = ":NONE",
    priority: Any = 0,
    output: Any = "low",
    time_in_ms: bool = False,
    requested: bool = True,
) -> Any:
    """Put a chunk in a buffer after a delay."""
    return value(
        "schedule-set-buffer-chunk",
        buffer,
        chunk,
        time,
        module=module,
        priority=priority,
        output=output,
        time_in_ms=time_in_ms,
        requested=requested,
    )


def schedule_mod_buffer_chunk(
    buffer: str,
    mod_list_or_spec: Any,
    time: float,
    module: str = ":NONE",
    priority: Any = 0,
    output: Any = "low",
    time_in_ms: bool = False,
) -> Any:
    """Change a buffer's chunk after a delay."""
    return value(
        "schedule-mod-buffer-chunk",
        buffer,
        mod_list_or_spec,
        time,
        module=module,
        priority=priority,
        output=output,
        time_in_ms=time_in_ms,
    )


def schedule_simple_set_buffer_chunk(
    buffer: str, chunk: Any, time: float, module: str = "NONE", priority: Any = 0, requested: bool = True
) -> Any:
    """An older form of `schedule_set_buffer_chunk`."""
    return value(
        "schedule-set-buffer-chunk", buffer, chunk, time, module=module, priority=priority, requested=requested
    )


def schedule_simple_mod_buffer_chunk(
    buffer: str, mod_list_or_spec: Any, time: float, module: str = "NONE", priority: Any = 0
) -> Any:
    """An older form of `schedule_mod_buffer_chunk`."""
    return value("schedule-mod-buffer-chunk", buffer, mod_list_or_spec, time, module=module, priority=priority)


def set_current_model(name: str) -> None:
    """Make one of several models the one that commands go to."""
    if name.lower() in (session.call("mp-models") or []):
        session.choose_model(name)
    else:
        print(f"There is no model {name}. The models are {remote(session.call('mp-models'))}.")
