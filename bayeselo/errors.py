"""What can be wrong with the games. Every error is a `ValueError`."""


class NoFiniteMaximum(ValueError):
    """The games do not settle a value that was to be fitted: more of it is always more likely."""


class UnreadableInput(ValueError):
    """A file or script cannot be understood. Each argument says where and why, for one fault."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.args))


class BadLine(UnreadableInput):
    """A line of a text file that cannot be split into cells."""

    def __init__(self, cause: str, line: int) -> None:
        super().__init__(f"line {line}: {cause}")
        self.cause, self.line = cause, line
