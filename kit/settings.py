"""The one place that reads the environment. docs/settings.md says what each variable means."""

import os
from collections.abc import Mapping
from pathlib import Path

from kit.errors import InputError

_OWN_PREFIXES = ("KIT_", "HYPERDD_", "AWS_")
_READ_AT_EACH_USE = ("KIT_DISPLAY_", "KIT_MODEL", "KIT_COMPACT_", "KIT_EDGAR_")


def text(variable: str) -> str:
    """The value without blanks around it. It is empty where the variable is not set."""
    return os.environ.get(variable, "").strip()


def is_on(variable: str) -> bool:
    return text(variable).lower() in ("1", "true", "yes", "on")


def whole_number(variable: str, default: int) -> int:
    if not (value := text(variable)):
        return default
    if not value.isdecimal() or int(value) == 0:
        raise InputError(f"{variable} is {value!r}. Set it to a whole number above zero, or unset it.")
    return int(value)


def patience() -> float:
    """The seconds for which the board and the wiki wait on a slow bucket, or on slow evidence."""
    return whole_number("KIT_PATIENCE_MS", 700) / 1000


def environment() -> Mapping[str, str]:
    """Every variable, for a child process or a search for secrets."""
    return os.environ


def change(variable: str, value: object) -> None:
    os.environ[variable] = str(value)


def drop_placeholders() -> None:
    """Asked to pass on NAME=${NAME}, some agents pass those very characters where NAME is not set."""
    for name in [name for name, value in os.environ.items() if value == f"${{{name}}}"]:
        del os.environ[name]


def of_connections() -> frozenset[tuple[str, str]]:
    """The settings that a client reads when it connects. With other ones, it is another client."""
    names = (name for name in os.environ if name.startswith(_OWN_PREFIXES))
    return frozenset((name, text(name)) for name in names if not name.startswith(_READ_AT_EACH_USE))


def home() -> Path:
    """The user's store: KIT_HOME, else the platform's folder for application data."""
    if chosen := os.environ.get("KIT_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("evidence-kit", appauthor=False)


def for_own_store(variable: str, store_home: Path) -> str | None:
    """A variable that moves part of the user's own store. Any other, such as the demo, ignores it."""
    return (text(variable) or None) if store_home == home() else None


def bundled_data() -> Path:
    """The `data/` folder: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / "data" if (package / "data").is_dir() else package.parent / "data"


def display_rows() -> int:
    """How many rows a notebook shows of a long result."""
    return whole_number("KIT_DISPLAY_ROWS", 20)
