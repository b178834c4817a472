"""Users' text, made safe to show."""


def printable(text: str, stand_in: str = " ") -> str:
    """With `stand_in` for each character that could break a line or move the cursor."""
    return "".join(char if char.isprintable() else stand_in for char in text)
