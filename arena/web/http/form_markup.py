"""What is done to every form that posts, once its page is rendered.

Patterns are enough to find the tags: the templates quote with `"`, and all other text is escaped.
"""

import html
import re
import secrets
from collections.abc import Mapping
from urllib.parse import unquote

from arena.web.http.form_fields import KEY_FIELD

_FORM = re.compile(r'(<form\b[^>]*\bmethod="post"[^>]*>)(.*?</form>)', re.DOTALL)
_DETAILS = re.compile(r"<details\b|</details>")
_ACTION = re.compile(r'action="([^"?#]*)')
_CONTROL = re.compile(r"(<input\b[^>]*>)|(<(textarea|select)\b[^>]*>)(.*?)(</\3>)", re.DOTALL)
_OPTION = re.compile(r"(<option\b[^>]*>)([^<]*)")
# Enter presses a form's first button, and does nothing if that is disabled.
_NO_ENTER = '<input type="submit" disabled hidden>'


def with_keys(page: str) -> str:
    """Give each form its key. Enter does not send one that has several buttons, or that is an admin's."""

    def prepare(form: re.Match[str]) -> str:
        tag, content = form.groups()
        needs_click = content.count("<button") > 1 or 'name="reason"' in content
        key = f'<input type="hidden" name="{KEY_FIELD}" value="{secrets.token_urlsafe(16)}">'
        return tag + key + _NO_ENTER * needs_click + content

    return _FORM.sub(prepare, page)


def refilled(page: str, path: str, typed: Mapping[str, str]) -> str:
    """Put what was typed back in the form that posts to `path`, except for passwords and files."""
    for form in _FORM.finditer(page):
        if any(unquote(html.unescape(action)) == path for action in _ACTION.findall(form[0])):
            filled = _CONTROL.sub(lambda control: _fill(control, typed), form[0])
            return _with_details_open(page[: form.start()]) + filled + page[form.end() :]
    return page


def _fill(control: re.Match[str], typed: Mapping[str, str]) -> str:
    tag = control[1] or control[2]
    name, kind = _attribute(tag, "name"), control[3] or _attribute(tag, "type")
    if name is None or kind in ("password", "file", "hidden"):
        return control[0]
    text = typed.get(name)
    if kind in ("checkbox", "radio"):
        return _with_flag(tag, "checked", is_set=text == (_attribute(tag, "value") or "on"))
    if text is None:
        return control[0]
    if kind == "textarea":
        # A browser drops one line break at the start.
        return f"{tag}\n{html.escape(text)}{control[5]}"
    if kind == "select":
        return tag + _OPTION.sub(lambda option: _select(option, text), control[4]) + control[5]
    return re.sub(r'\svalue="[^"]*"', "", tag)[:-1] + f' value="{html.escape(text)}">'


def _select(option: re.Match[str], chosen: str) -> str:
    tag, label = option.groups()
    value = _attribute(tag, "value")
    is_chosen = chosen == (html.unescape(label).strip() if value is None else value)
    return _with_flag(tag, "selected", is_set=is_chosen) + label


def _attribute(tag: str, name: str) -> str | None:
    found = re.search(rf'\s{name}="([^"]*)"', tag)
    return html.unescape(found[1]) if found else None


def _with_flag(tag: str, flag: str, *, is_set: bool) -> str:
    bare = re.sub(rf'("[^"]*")|\s{flag}\b', lambda found: found[1] or "", tag)
    return f"{bare[:-1]} {flag}>" if is_set else bare


def _with_details_open(before: str) -> str:
    """Open the `details` elements that enclose whatever follows this markup."""
    enclosing: list[int] = []
    for tag in _DETAILS.finditer(before):
        enclosing = enclosing[:-1] if tag[0] == "</details>" else [*enclosing, tag.end()]
    for position in reversed(enclosing):
        before = f"{before[:position]} open{before[position:]}"
    return before
