"""Finding a field's column in a header, by its usual headings or by the user's choice."""

import re
from collections.abc import Collection, Mapping, Sequence

from bayeselo.errors import UnreadableInput
from bayeselo.readers import vocabulary as words
from bayeselo.readers.text import quoted
from bayeselo.readers.vocabulary import key


class NearlyAHeader(UnreadableInput):
    """A line that lacks some column. It matters only if no later line is a whole header."""


def option(field: str, header: Sequence[str], place: int) -> str:
    """The option that reads a column as a field, as it would be typed in any shell."""
    heading = header[place]
    is_usable = header.count(heading) == 1 and re.fullmatch(r"[\w .?()/-]{1,40}", heading)
    value = f"{field}={heading if is_usable else f'#{place + 1}'}"
    return f"--column {value}" if value.replace("=", "_").isidentifier() else f'--column "{value}"'


class HeadingSearch:
    """The columns found so far in one line. No column is given to two fields."""

    def __init__(self, header: Sequence[str], chosen: Mapping[str, str], known: Sequence[str]) -> None:
        self._header, self._keys = header, [cell and key(cell[:100]) for cell in header]
        self._found: dict[str, int] = {}
        self._chosen: dict[str, str] = {}
        fields = {key(field): field for field in known} | words.OTHER_FIELD_NAMES
        for field, heading in chosen.items():
            if key(field) not in fields:
                raise UnreadableInput(f"--column has no field {quoted(field)}, only {', '.join(known)}")
            self._chosen[fields[key(field)]] = heading

    def _missing_chosen(self) -> list[str]:
        """Places the columns that the user named, and returns the headings that the line lacks."""
        missing = []
        for field, heading in self._chosen.items():
            if heading[:1] == "#" and heading[1:].isdecimal() and 0 < int(heading[1:6]) <= len(self._keys):
                places = [int(heading[1:6]) - 1]
            elif heading:
                places = [place for place, cell in enumerate(self._header) if cell == heading]
                places = places or [
                    place for place, cell in enumerate(self._keys) if cell == key(heading) != ""
                ]
            else:
                continue
            if not places:
                missing.append(heading)
            elif places[0] in self._found.values():
                raise UnreadableInput(f"--column gives {quoted(heading)} two fields")
            else:
                self._found[field] = self._only(field, places)
        return missing

    def _place(self, field: str, *, by_other_names: bool = True) -> None:
        for headings in (key(field), *words.HEADINGS.get(field, ()) * by_other_names):
            self._take(field, headings.split())

    def _take(self, field: str, headings: Collection[str]) -> None:
        if field not in self._found and field not in self._chosen:
            taken = set(self._found.values())
            places = [
                place for place, cell in enumerate(self._keys) if cell in headings and place not in taken
            ]
            if places:
                self._found[field] = self._only(field, places)

    def _only(self, field: str, places: list[int]) -> int:
        if len(places) == 1:
            return places[0]
        one, other = (self._keys[place] for place in places[:2])
        if one == other:
            raise UnreadableInput(
                f"two columns are headed {one}: choose one by its number, "
                f"as in --column '{field}=#{places[0] + 1}'"
            )
        raise UnreadableInput(
            f"both {self._shown(one)} and {self._shown(other)} could be {field}: "
            f"choose with --column {field}=HEADING"
        )

    def _shown(self, heading: str) -> str:
        return quoted(self._header[self._keys.index(heading)])
