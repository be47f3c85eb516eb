"""Chunks, buffers, memory, productions and parameters."""

from collections.abc import Iterable
from typing import Any

from ._link import value
from ._link import value as _first


def define_chunks(*chunks: Any) -> Any:
    """Make chunks, each from a list of slots and values, and give their names."""
    return value("define-chunks", *chunks)


def define_chunks_fct(chunks: Iterable[Any]) -> Any:
    """As `define_chunks`, from one list."""
    return define_chunks(*chunks)


def pprint_chunks(*chunks: Any) -> Any:
    """Print chunks."""
    return value("pprint-chunks", *chunks)


def chunk_p(chunk_name: Any) -> Any:
    """Whether there is such a chunk."""
    return value("chunk-p", chunk_name)


def copy_chunk(chunk_name: str) -> Any:
    """Copy a chunk, and give the copy's name."""
    return value("copy-chunk", chunk_name)


def chunk_copied_from(chunk_name: str) -> Any:
    """The chunk that this one is an unchanged copy of."""
    return value("chunk-copied-from", chunk_name)


def chunk_slot_value(chunk_name: str, slot_name: str) -> Any:
    """The value of a slot."""
    return value("chunk-slot-value", chunk_name, slot_name)


def set_chunk_slot_value(chunk_name: str, slot_name: str, new_value: Any) -> Any:
    """Set a slot."""
    return value("set-chunk-slot-value", chunk_name, slot_name, new_value)


def mod_chunk(chunk_name: str, *mods: Any) -> Any:
    """Set slots, given as slots and values in turn."""
    return value("mod-chunk", chunk_name, *mods)


def delete_chunk(name: str) -> Any:
    """Delete a chunk."""
    return value("delete-chunk", name)


def purge_chunk(name: str) -> Any:
    """Delete a chunk and release its name."""
    return value("purge-chunk", name)


def extend_possible_slots(slot_name: str, warn: bool = True) -> Any:
    """Allow a new slot in any chunk."""
    return value("extend-possible-slots", slot_name, warn)


def define_chunk_spec(*spec: Any) -> Any:
    """Make slot tests, as in a request."""
    return value("define-chunk-spec", *spec)


def chunk_spec_to_chunk_def(spec_id: Any) -> Any:
    """A spec as a definition for `define_chunks`."""
    return value("chunk-spec-to-chunk-def", spec_id)


def release_chunk_spec(spec_id: Any) -> Any:
    """Do nothing: a spec is a plain value here, and needs no release."""
    return True


def buffers() -> Any:
    """The names of the buffers."""
    return value("buffers")


def buffer_chunk(*params: str) -> Any:
    """Print the chunks in buffers."""
    return value("buffer-chunk", *params)


def buffer_status(*params: str) -> Any:
    """Print the queries of buffers."""
    return value("buffer-status", *params)


def buffer_read(buffer: str) -> Any:
    """The name of the chunk in a buffer."""
    return value("buffer-read", buffer)


def buffer_slot_value(buffer_name: str, slot_name: str) -> Any:
    """The value of a slot of the chunk in a buffer."""
    return value("buffer-slot-value", buffer_name, slot_name)


def set_buffer_chunk(buffer_name: str, chunk_name: Any, requested: bool = True) -> Any:
    """Copy a chunk into a buffer."""
    return value("set-buffer-chunk", buffer_name, chunk_name, requested)


def clear_buffer(buffer: str) -> Any:
    """Empty a buffer."""
    return value("clear-buffer", buffer)


def goal_focus(goal: Any = None) -> Any:
    """Schedule a chunk to become the goal, or without one print the goal."""
    return value("goal-focus", goal)


def mod_focus(*mods: Any) -> Any:
    """Schedule changes to the goal, given as slots and values in turn."""
    return value("mod-focus", *mods)


def add_dm(*chunks: Any) -> Any:
    """Make chunks and add them to memory."""
    return value("add-dm", *chunks)


def add_dm_fct(chunks: Iterable[Any]) -> Any:
    """As `add_dm`, from one list."""
    return add_dm(*chunks)


def dm(*params: str) -> Any:
    """Print chunks of memory."""
    return value("dm", *params)


def sdm(*params: Any) -> Any:
    """Print the chunks of memory that pass some tests."""
    return value("sdm", *params)


def sdp(*params: Any) -> Any:
    """Print or set the declarative parameters of chunks."""
    return value("sdp", *params)


def whynot_dm(*params: str) -> Any:
    """Explain why chunks were or were not retrieved."""
    return value("whynot-dm", *params)


def print_dm_finsts() -> Any:
    """Print the chunks that count as recently retrieved."""
    return value("print-dm-finsts")


def simulate_retrieval_request(*spec: Any) -> Any:
    """Print how a request would come out."""
    return value("simulate-retrieval-request", *spec)


def saved_activation_history() -> Any:
    """The times and chunks of the activations that `:sact` kept."""
    return value("saved-activation-history")


def print_activation_trace(time: float, ms: bool = True) -> Any:
    """Print the activations that were kept for a time."""
    return value("print-activation-trace", time, ms)


def print_chunk_activation_trace(chunk: str, time: float, ms: bool = True) -> Any:
    """Print one chunk's activation as it was kept for a time."""
    return value("print-chunk-activation-trace", chunk, time, ms)


def all_productions() -> Any:
    """The names of the productions."""
    return value("all-productions")


def pp(*params: str) -> Any:
    """Print productions."""
    return value("pp", *params)


def spp(*params: Any) -> Any:
    """Print or set the parameters of productions."""
    return value("spp", *params)


def whynot(*params: str) -> Any:
    """Explain why productions do or do not match."""
    return value("whynot", *params)


def penable(*params: str) -> Any:
    """Let productions fire again."""
    return value("penable", *params)


def pdisable(*params: str) -> Any:
    """Keep productions from firing."""
    return value("pdisable", *params)


def pbreak(*params: str) -> Any:
    """Stop the run when one of these productions is selected."""
    return value("pbreak", *params)


def punbreak(*params: str) -> Any:
    """Undo `pbreak`."""
    return value("punbreak", *params)


def trigger_reward(reward: Any, maintenance: bool = False) -> Any:
    """Give a reward."""
    return value("trigger-reward", reward, maintenance)


def get_parameter_value(param: str) -> Any:
    """The value of a parameter."""
    return value("get-parameter-value", param)


def get_system_parameter_value(param: str) -> Any:
    """The value of a system parameter."""
    return value("get-system-parameter-value", param)


def set_system_parameter_value(param: str, value: Any) -> Any:
    """Set a system parameter."""
    return _first("set-system-parameter-value", param, value)


def sorted_module_names() -> Any:
    """The names of the modules, in order."""
    return value("sorted-module-names")


def modules_with_parameters() -> Any:
    """The names of the modules that have parameters."""
    return value("modules-with-parameters")


def modules_parameters(module: str) -> Any:
    """The names of a module's parameters."""
    return value("modules-parameters", module)


def undefine_module(name: str) -> Any:
    """Remove a module that `define_module` made."""
    return value("undefine-module", name)


def set_parameter_value(param: str, value: Any) -> Any:
    """Set a parameter."""
    return _first("set-parameter-value", param, value)


def printed_parameter_details(param: str) -> Any:
    """A parameter's value, default and meaning, as text."""
    return value("printed-parameter-details", param)


def used_production_buffers() -> Any:
    """The buffers that some production mentions."""
    return value("used-production-buffers")


def define_module(name: str, buffers: Any, params: Any, interface: Any = None) -> Any:
    """Give later models a module. `interface` names its commands, such as `[["request", "my-request"]]`."""
    return value("define-module", name, buffers, params, interface)
