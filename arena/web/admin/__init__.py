"""The organiser's controls, on the site and in the JSON API."""

from arena.web.admin import api, league_api, league_pages, pages, welcome

routes = [*api.routes, *league_api.routes, *league_pages.routes, *pages.routes, *welcome.routes]
