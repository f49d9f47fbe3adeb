"""Where things are kept, and the settings that come from the environment."""

import os
from pathlib import Path

from kit.errors import InputError


def home() -> Path:
    """The user's store: KIT_HOME, else the platform's folder for application data."""
    if chosen := os.environ.get("KIT_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("evidence-kit", appauthor=False)


def for_own_store(variable: str, store_home: Path) -> str | None:
    """A variable that moves part of the user's own store. Any other, such as the demo, ignores it."""
    return os.environ.get(variable) if store_home == home() else None


def bundled_data() -> Path:
    """The `data/` folder: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / "data" if (package / "data").is_dir() else package.parent / "data"


def whole_number(variable: str, default: int) -> int:
    value = os.environ.get(variable, "").strip()
    if not value:
        return default
    if not value.isdecimal() or int(value) == 0:
        raise InputError(f"{variable} is {value!r}. Set it to a whole number above zero, or unset it.")
    return int(value)


def display_rows() -> int:
    """How many rows a notebook shows of a long result."""
    return whole_number("KIT_DISPLAY_ROWS", 20)
