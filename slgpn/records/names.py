"""The rule for the names of catalogs, models, assets and keys, and for free text."""

from slgpn.errors import InvalidInput

MAX_NAME_LENGTH = 100
MAX_TEXT_LENGTH = 2000


def check_name(name: str, field: str) -> str:
    """A name must survive as one segment of a URL path."""
    fits = name.strip(".") and name == name.strip() and len(name) <= MAX_NAME_LENGTH
    if not fits or not name.isprintable() or "/" in name or "\\" in name:
        raise InvalidInput(
            f"The {field} must be 1 to {MAX_NAME_LENGTH} printable characters, with no slash and "
            "no space at either end.",
            field=field,
        )
    return name


def check_text(text: str | None, field: str) -> str | None:
    if text and (len(text) > MAX_TEXT_LENGTH or not "".join(text.split()).isprintable()):
        raise InvalidInput(
            f"The {field} must be printable text of at most {MAX_TEXT_LENGTH} characters.",
            field=field,
        )
    return text
