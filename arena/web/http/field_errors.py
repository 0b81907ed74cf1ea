"""Says in plain words what msgspec found wrong with a field of a query or a form."""

import re

_AT = re.compile(r"(.*?)(?: - at `\$\.?(.*)`)?", re.DOTALL)
_WORDING = {
    r"Object missing required field `(.*)`": "“{0}” is missing.",
    r"Object contains unknown field `(.*)`": "There is no field “{0}”.",
    r"Expected `\w+` >= (\S+)": "{field} must be at least {0}.",
    r"Expected `\w+` > (\S+)": "{field} must be more than {0}.",
    r"Expected `\w+` <= (\S+)": "{field} must be at most {0}.",
    r"Expected `\w+` < (\S+)": "{field} must be less than {0}.",
    r"Expected `\w+` of length >= 1": "{field} cannot be empty.",
    r"Expected `str` of length <= (\d+)": "{field} may have at most {0} characters.",
    r"Expected `array` of length <= (\d+)": "{field} may have at most {0} items.",
    r"Expected `int\b.*": "{field} must be a whole number.",
    r"Expected `float\b.*": "{field} must be a number.",
    r"Expected `bool\b.*": "{field} must be true or false.",
    r"Invalid enum value (.*)": "{0} is not one of the choices for {field}.",
    r"Invalid RFC3339.*|Expected `date.*": "{field} must be a time, such as 2025-03-31T18:30:00Z.",
    r"(?:Expected|Invalid) .*|.* out of range": "{field} cannot have that value.",
}


def in_plain_words(error: str) -> str:
    parts = _AT.fullmatch(error)
    assert parts
    problem, field = parts.groups()
    for pattern, wording in _WORDING.items():
        if found := re.fullmatch(pattern, problem, re.DOTALL):
            values = (value[:60] for value in found.groups())
            return wording.format(*values, field=f"“{field}”" if field else "The request")
    # The type's own check wrote this one.
    return f"{problem[:200].removesuffix('.')}."
