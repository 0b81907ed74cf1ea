"""A CSV file's lines, decoded a little at a time, so that a large file is never held as text."""

import io
from collections.abc import Iterator

from arena.spreadsheets.problems import bad_file
from arena.spreadsheets.sheet import Layout, check_line_number
from bayeselo.readers.text import quoted

_LONGEST_LINE = 1 << 20


class CsvText:
    """Checks the encoding and the number and length of the lines when it is made. Raises BadFile."""

    def __init__(self, data: bytes, encoding: str | None, layout: Layout) -> None:
        from ftfy import guess_bytes

        self._data = data
        self.line_count, self.is_blank = 0, True
        try:
            self.encoding = guess_bytes(data)[1] if encoding is None else encoding
            "".encode(self.encoding)
            self._check()
        except UnicodeError as error:
            advice = f"save it as CSV UTF-8, or name its encoding, such as {layout.other_encodings}"
            raise bad_file(f"the file is not {encoding or 'readable'} text: {advice}") from error
        except (LookupError, ValueError) as error:
            raise bad_file(f"there is no text encoding called {quoted(str(encoding))}") from error

    def lines(self) -> Iterator[str]:
        file = self._open()
        yield file.readline().removeprefix("\ufeff")
        yield from file

    def _open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._data), self.encoding)

    def _check(self) -> None:
        file, unfinished = self._open(), 0
        while part := file.read(_LONGEST_LINE):
            # No database stores NUL, or the lone surrogates that a codec such as utf-7 can give.
            if b"\0" in part.encode():
                raise UnicodeError
            if unfinished + len(part.partition("\n")[0]) > _LONGEST_LINE:
                raise bad_file(f"the line is longer than {_LONGEST_LINE >> 20} MB", self.line_count + 1)
            unfinished = len(part) - part.rfind("\n") - 1 + (0 if "\n" in part else unfinished)
            self.line_count += part.count("\n")
            self.is_blank = self.is_blank and not part.removeprefix("\ufeff").strip()
            check_line_number(self.line_count + bool(unfinished))
