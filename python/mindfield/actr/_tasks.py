"""What a task is made of: windows, sounds, devices, chance and statistics."""

from collections.abc import Sequence
from typing import Any, TypeVar

from ._link import session, value
from ._link import value as _first

_Item = TypeVar("_Item")


def open_exp_window(
    title: str, visible: bool = True, width: int = 300, height: int = 300, x: int = 300, y: int = 300
) -> Any:
    """Open a window. A visible one is shown in the browser once the task waits for a person."""
    return value("open-exp-window", title, visible=visible, width=width, height=height, x=x, y=y)


def clear_exp_window(win: Any = None) -> Any:
    """Take every item out of a window."""
    return value("clear-exp-window", win)


def add_text_to_exp_window(
    window: Any,
    text: str,
    x: int = 0,
    y: int = 0,
    color: str = "black",
    height: int = 20,
    width: int = 75,
    font_size: int = 12,
) -> Any:
    """Put text in a window, and give the item."""
    return value(
        "add-text-to-exp-window", window, text, x=x, y=y, color=color, height=height, width=width, font_size=font_size
    )


def add_button_to_exp_window(
    window: Any,
    text: str = "",
    x: int = 0,
    y: int = 0,
    action: Any = None,
    height: int = 20,
    width: int = 75,
    color: str = "gray",
) -> Any:
    """Put a button in a window. A click calls `action`: a command's name, or a list of one and its arguments."""
    return value(
        "add-button-to-exp-window", window, text=text, x=x, y=y, action=action, height=height, width=width, color=color
    )


def add_line_to_exp_window(window: Any, start: Sequence[int], end: Sequence[int], color: Any = False) -> Any:
    """Put a line in a window, and give the item."""
    return value("add-line-to-exp-window", window, start, end, color)


def modify_line_for_exp_window(line: Any, start: Any, end: Any, color: Any = False) -> Any:
    """Move a line or change its colour."""
    return value("modify-line-for-exp-window", line, start, end, color)


def add_image_to_exp_window(
    window: Any,
    text: str,
    file: str,
    x: int = 0,
    y: int = 0,
    width: int = 50,
    height: int = 50,
    action: Any = None,
    clickable: bool = True,
) -> Any:
    """Put an image in a window, and give the item."""
    return value(
        "add-image-to-exp-window",
        window,
        text,
        file,
        x=x,
        y=y,
        width=width,
        height=height,
        action=action,
        clickable=clickable,
    )


def create_image_for_exp_window(
    window: Any,
    text: str,
    file: str,
    x: int = 0,
    y: int = 0,
    width: int = 50,
    height: int = 50,
    action: Any = None,
    clickable: bool = True,
) -> Any:
    """Make an image without putting it in the window."""
    return value(
        "create-image-for-exp-window",
        window,
        text,
        file,
        x=x,
        y=y,
        width=width,
        height=height,
        action=action,
        clickable=clickable,
    )


def add_items_to_exp_window(window: Any, *items: Any) -> Any:
    """Put items in a window."""
    return value("add-items-to-exp-window", window, *items)


def remove_items_from_exp_window(window: Any, *items: Any) -> Any:
    """Take items out of a window."""
    return value("remove-items-from-exp-window", window, *items)


def visible_virtuals_available() -> Any:
    """Whether a person is there to be shown a visible window."""
    return value("visible-virtuals-available?")


def install_device(device: Any) -> Any:
    """Let the model use a window or another device."""
    return value("install-device", device)


def start_hand_at_mouse() -> Any:
    """Put the model's right hand on the mouse."""
    return value("start-hand-at-mouse")


def add_visicon_features(*features: Any) -> Any:
    """Show features, each a list of slots and values, and give their names."""
    return value("add-visicon-features", *features)


def modify_visicon_features(*features: Any) -> Any:
    """Change features, each a list of its name, slots and values."""
    return value("modify-visicon-features", *features)


def delete_visicon_features(*features: str) -> Any:
    """Remove features."""
    return value("delete-visicon-features", *features)


def delete_all_visicon_features() -> Any:
    """Remove every feature."""
    return value("delete-all-visicon-features")


def print_visicon() -> Any:
    """Print what the model can see."""
    return value("print-visicon")


def printed_visicon() -> Any:
    """What the model can see, as text."""
    return value("printed-visicon")


def new_tone_sound(freq: float, duration: float, onset: Any = False, time_in_ms: bool = False) -> Any:
    """Play a tone."""
    return value("new-tone-sound", freq, duration, onset, time_in_ms)


def new_digit_sound(digit: int, onset: Any = False, time_in_ms: bool = False) -> Any:
    """Say a digit to the model."""
    return value("new-digit-sound", digit, onset, time_in_ms)


def new_word_sound(word: str, onset: Any = False, location: str = "external", time_in_ms: bool = False) -> Any:
    """Say a word to the model."""
    return value("new-word-sound", word, onset, location, time_in_ms)


def print_audicon() -> Any:
    """Print what the model can hear."""
    return value("print-audicon")


def printed_audicon() -> Any:
    """What the model can hear, as text."""
    return value("printed-audicon")


def random(value: float) -> Any:
    """A number from 0 up to `value`, whole if that is, from the model's random stream."""
    return _first("act-r-random", value)


def correlation(results: Any, data: Any, output: Any = True) -> Any:
    """The correlation of two lists of numbers."""
    return value("correlation", results, data, output)


def mean_deviation(results: Any, data: Any, output: Any = True) -> Any:
    """The root of the mean squared difference of two lists of numbers."""
    return value("mean-deviation", results, data, output)


def permute_list(l: Sequence[_Item]) -> list[_Item]:  # noqa: E741
    """The items in an order drawn from the model's random stream."""
    return [l[index] for index in value("permute-list", range(len(l))) or []]


def process_events() -> None:
    """Show the visible windows to the person, and pass their next key or click to the task's monitors."""
    session._call("process-events", ())
