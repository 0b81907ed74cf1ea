"""Reporting results and organising a league, on the site and in the JSON API."""

from arena.web.reports import api, organise_api, organise_pages, pages, replays

routes = [*api.routes, *organise_api.routes, *organise_pages.routes, *pages.routes, *replays.routes]
