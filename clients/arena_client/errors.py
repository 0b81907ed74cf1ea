"""Failures that the user can put right. Each is shown as one line."""


class ClientError(Exception):
    """A failure whose message is for the user."""


class Unauthorized(ClientError):
    """The server refused the credentials."""


class Conflict(ClientError):
    """What was asked for does not fit what the server now holds."""


class NotFound(ClientError):
    """The server has no such thing."""


class NotAMember(ClientError):
    """The league is not open to this account."""
