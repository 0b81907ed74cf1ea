"""Makes the league in which local games are played, from the command line's settings and the bots."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random

import msgspec

from arena.games import DEFAULT_GAME, game_class, game_names
from arena.games.programs import ProgramGame
from arena.games.protocol import WithLargeBooks, opening_of
from arena.leagues.config import needs_operator, parse_leagues
from arena.leagues.league import League
from arena.local.saved_game import Opening
from arena.model import Json, SetupError
from arena.referee import Terms
from arena.settings.parsing import fields
from arena_client.leagues import can_play, named_game, no_bot

Openings = Callable[[int], Opening]
"""Gives the opening of each number from 0, and the same one whenever it is asked again."""

_NAME = "game"
"""Replays are named after their league."""
# A league's default clock would take hours. Bots that have to infer the position need longer than engines.
_OPEN_GAME_CLOCK = "10+0.1"
_HIDDEN_GAME_CLOCK = "60+1"
_RULES = {False: "bayeselo", True: "average"}


def league_and_openings(
    settings: Json,
    plays: Mapping[str, str | None],
    shuffler: Random | None,
    pass_over: Callable[[str], None],
    bots: int | None = None,
) -> tuple[League, Openings]:
    """As `league_for`, with the book kept out of the league where it can be, which would read all of it."""
    others = {key: value for key, value in settings.items() if key != "book"}
    league = league_for(others, plays, bots, for_play=True)
    if book := settings.get("book"):
        if isinstance(league.game, WithLargeBooks):
            return league, _book_openings(league.game, str(book), shuffler, pass_over)
        league = league_for(settings, plays, bots, for_play=True)
    if shuffler and book:
        raise SetupError("This game's book is played only in order.")
    if shuffler:
        raise SetupError("--book-order needs --book.")
    return league, partial(opening_of, league.game)


def _book_openings(
    game: WithLargeBooks, path: str, shuffler: Random | None, pass_over: Callable[[str], None]
) -> Openings:
    """A book's openings, which are read as they are needed, and start again once they are used up."""
    unread = game.read_book(path, shuffler, pass_over)
    read: list[Opening] = []

    def opening(number: int) -> Opening:
        try:
            while len(read) <= number and (another := next(unread, None)) is not None:
                read.append(tuple(another))
        except ValueError as error:
            raise SetupError(str(error)) from None
        return read[number % len(read)]

    opening(0)  # A book that cannot be used is refused before any game.
    return opening


def league_for(
    settings: Json, plays: Mapping[str, str | None], bots: int | None = None, *, for_play: bool = False
) -> League:
    """The league to play in. `plays` gives each bot's game by its letter, or None if it plays any.

    The number of `bots` is that of its sides, if the game allows a choice and the settings make none.
    """
    known = {letter: game for letter, game in plays.items() if game and named_game(game)}
    if len(set(known.values())) > 1:
        raise SetupError(", but ".join(f"{letter} plays {game}" for letter, game in known.items()) + ".")
    if not known and "game" not in settings:
        raise SetupError(f"These bots do not say what they play. Add --game: {_choices()}.")
    for letter, game in known.items():
        if not _is_installed(game):
            advice = _advice("Set its game to", game)
            raise SetupError(f"{letter} plays {game}, which is no game here. {advice}")
        # A bot may be a stranger's, and the game's program runs outside any sandbox.
        if "game" not in settings and needs_operator({"game": game}):
            raise SetupError(
                f"{letter} plays a game that is a program. Name it with --game, as in exec:COMMAND."
            )
    if "game" in settings and not _is_installed(name := str(settings["game"])):
        raise SetupError(f"Bots cannot play {name[:60]}. {_advice('Give --game', name)}")
    settings = {"game": next(iter(known.values()), None), **settings}
    league = _league(settings, for_play=for_play)
    sides, is_open = league.sides, "players" in set(fields(type(league.game))) - settings.keys()
    if bots and bots != sides and is_open:
        try:
            league = _league(settings | {"players": bots}, for_play=for_play)
        except SetupError as error:
            if sides > 1:  # Any number of bots can be compared at a solo game.
                raise SetupError(f"{league.game.title} cannot be played by {bots}: {error}") from None
    for letter, own in plays.items():
        if not can_play(own, league.game_name):
            raise SetupError(wrong_game(letter, own, league.game_name))
    if "clock" in settings or (isinstance(league.game, ProgramGame) and league.game.described.clock):
        return league
    clock = _OPEN_GAME_CLOCK if league.game.perfect_information else _HIDDEN_GAME_CLOCK
    return replace(league, timing=msgspec.structs.replace(league.timing, clock=clock))


def wrong_game(bot: str, own_game: str | None, game: str) -> str:
    """Why a bot that says it plays `own_game` cannot play the game."""
    return f"{bot} plays {own_game}, not {game}." if named_game(own_game) else no_bot(bot)


def as_played(league: League, terms: Terms) -> League:
    """The league with the clock and the rating of earlier games, whose defaults may have been others."""
    if terms.by_points != league.by_points:
        league = replace(
            league, rule_set=league_for({"game": DEFAULT_GAME, "rules": _RULES[terms.by_points]}, {}).rule_set
        )
    return replace(league, timing=terms.timing)


def _league(settings: Json, *, for_play: bool = False) -> League:
    try:
        [league] = parse_leagues({"leagues": {_NAME: settings}}, for_play=for_play)
    except SetupError as error:
        raise SetupError(str(error).removeprefix(f"leagues.{_NAME}").lstrip(".: ")) from None
    return league


def _is_installed(game: str) -> bool:
    return game.partition(":")[0].lower() in game_names()


def _has_variants(name: str) -> bool:
    with suppress(Exception):  # A plug-in that does not load says why when it is chosen.
        return "variant" in fields(game_class(name))
    return False


def _choices() -> str:
    return ", ".join(
        f"{name}:{'COMMAND' if name == 'exec' else 'NAME'}" if _has_variants(name) else name
        for name in game_names()
    )


def _advice(remedy: str, game: str) -> str:
    for family in filter(_has_variants, game_names()):
        with suppress(SetupError):
            # Only running it would tell whether a program has that game.
            if not isinstance((league := _league({"game": f"{family}:{game}"})).game, ProgramGame):
                return f"{remedy} {league.game_name}."
    return f"{remedy} one of: {_choices()}."
