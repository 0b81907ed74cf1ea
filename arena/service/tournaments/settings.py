"""A tournament's own settings: its clock, its book, and the rules of entry and absence."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

import structlog
from msgspec import Meta, Struct
from msgspec.structs import asdict
from sqlalchemy import Engine

from arena.games import Game
from arena.games.programs import ProgramGame
from arena.leagues.config import file_keys
from arena.leagues.league import League
from arena.model import Json, Refusal, SetupError
from arena.referee import Timing
from arena.service.members.cut_off import CutOff, read_cut_off
from arena.service.settings.builder import LeagueBuilder
from arena.service.settings.editing import MOST_FILE_MIB, safe_file_name
from arena.service.tournaments.requests import NewTournament
from arena.setting_types import PositiveCount, Seconds, Switch
from arena.settings.fields import describe_fields, typed_value
from arena.settings.parsing import convert, fields, refuse_unknown_keys
from arena.store.tournaments import TournamentRecord

log = structlog.get_logger()


class TournamentSettings(Struct):
    absence_seconds: Seconds = 600
    """How long an absent entrant has to come back, once only its games remain in the round."""
    humans: Switch = False
    """Whether people may enter, as well as bots."""
    places: Annotated[PositiveCount | Literal["all"], Meta(description='a number from 1, or "all"')] = 3
    """The first places, which the adaptive system is to make sure of."""


def read_settings(league: League, request: NewTournament) -> Json:
    """The fields of a `TournamentPlan` that the request's settings and files give."""
    known = {each.key: each for each in describe_fields({"Own": TournamentSettings, "Clock": Timing})}
    takes_files = file_keys(league.config)
    try:
        refuse_unknown_keys("", request.settings | request.files, [*known, *takes_files])
        typed = {
            key: typed_value(known[key], value) for key, value in request.settings.items() if key in known
        }
        own, timing = convert("", typed, TournamentSettings), asdict(convert("", typed, Timing))
    except SetupError as error:
        raise Refusal("invalid", str(error).lstrip(".")) from error
    files = dict.fromkeys(takes_files & request.settings.keys(), "")
    if named := [key for key in files if request.settings[key] != ""]:
        raise Refusal("invalid", f"{named[0]} is a file. Upload it: a request cannot name one on the server.")
    for key, file in request.files.items():
        if key not in takes_files:
            raise Refusal("invalid", f"{key} is not a setting that takes a file.")
        if len(file.content) > MOST_FILE_MIB << 20:
            raise Refusal("too_large", f"The {key} may have at most {MOST_FILE_MIB} MiB.")
        files[key] = safe_file_name(file.name)
    return {**asdict(own), "timing": {key: timing[key] for key in timing if key in typed}, "files": files}


def game_with_files(
    builder: LeagueBuilder, league: League, names: Mapping[str, str], files: Mapping[str, bytes]
) -> Game:
    """The league's game with other files. One that is not in `files` is a path. Raises `SetupError`."""
    if isinstance(league.game, ProgramGame):
        return league.game  # It has no files.
    kept = set(fields(type(league.game))) - file_keys(league.config)
    config = {key: value for key, value in league.config.items() if key in kept}
    return builder.build(league.name, {**config, **names, "game": league.game_name}, files).game


def cut_off_for_play(
    builder: LeagueBuilder, engine: Engine, today: League, record: TournamentRecord, own: Mapping[str, bytes]
) -> CutOff:
    """A tournament's cut-off, whose game has the files that the league had then, or its own. Blocks."""
    return cut_off_with_files(builder, engine, today, record.cut_off, record.plan.files, own)


def cut_off_with_files(
    builder: LeagueBuilder,
    engine: Engine,
    today: League,
    at: float,
    own_names: Mapping[str, str] = {},
    own: Mapping[str, bytes] = {},
) -> CutOff:
    """A cut-off whose game has the files that the league had then, or others in their place. Blocks."""
    cut_off = read_cut_off(engine, today, at)
    config, stored = cut_off.snapshot.config, cut_off.snapshot.files
    names = {key: config[key] for key in file_keys(cut_off.league.config) & config.keys()} | dict(own_names)
    files = {key: stored[key] for key in stored.keys() - own_names.keys()} | dict(own)
    try:
        game = game_with_files(builder, cut_off.league, names, files)
    except SetupError as error:
        log.error("a cut-off's files cannot be used", league=today.name, cause=str(error))
        game = today.game
    return cut_off._replace(league=replace(cut_off.league, game=game))
