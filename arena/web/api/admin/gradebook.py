"""The filling of a course system's gradebook in the JSON API."""

from typing import Annotated

from arena.service.gradebook.filling import FilledGradebook, GradebookOptions
from arena.service.gradebook.gradebook import Gradebook
from arena.service.roster.file import MOST_MIB
from arena.web.http.routes import LEAGUE_API, Access, Routes, Stake
from arena.web.http.uploads import Upload

routes = Routes("admin")

GRADEBOOK = Upload("a gradebook", MOST_MIB)


@routes.post(LEAGUE_API + "/admin/gradebook", Access.ADMIN, Stake.BARS)
async def fill_gradebook(
    query: GradebookOptions, body: Annotated[bytes, GRADEBOOK], gradebook: Gradebook
) -> FilledGradebook:
    """Fill the grades into a course system's gradebook. It changes nothing on the server."""
    return await gradebook.fill(body, query)
