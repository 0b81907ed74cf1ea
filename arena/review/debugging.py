"""Puts the parts of `arena debug` together."""

import atexit
import os
import pdb
from bdb import BdbQuit
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from arena.local.saved_game import SavedGame
from arena.model import Json, SetupError, Side
from arena.model.wording import ordinal, points_text, some_names
from arena.review.feeding import Choice, GameFeeder
from arena.review.finding import FoundGames, find_game
from arena_client.bots.failures import traceback_lines
from arena_client.bots.folders import unpacked
from arena_client.bots.loading import load_bot
from arena_client.credentials import PASSWORD_VARIABLE, TOKEN_VARIABLE
from arena_client.driver import BotFailure, LoadedBot
from arena_client.errors import ClientError
from arena_client.leagues import can_play, named_game, no_bot
from arena_client.processes.preparation import seed_for_loading
from arena_client.terminal import printable, say, warn
from bayeselo.command.terminal import counted


def debug_game(
    source: str, place: str, settings: Json, side_name: str | None, break_at: int | None, *, post_mortem: bool
) -> bool:
    """Says where the bot now chooses differently. Returns False if it failed."""
    for secret in (TOKEN_VARIABLE, PASSWORD_VARIABLE):
        os.environ.pop(secret, None)
    load = cache(_load)
    found = find_game(place, settings, lambda: named_game(load(source).game))
    league, [saved] = found.league, found.games
    if saved.preparations and (seed := saved.preparations[0].load_seed) is not None:
        seed_for_loading(seed)
    bot = load(source)
    if not can_play(bot.game, league.game_name):
        other = f"{source} plays {bot.game}, and this game is of {league.game_name}."
        raise SetupError(other if named_game(bot.game) else no_bot(source))
    side = _side(found, source, side_name)
    say(
        f"{source} takes the place of {saved.names[side]}, which played {league.game.side_names[side]} "
        f"{_outcome(saved, side)} ({saved.ending.out.get(side, saved.ending.reason).replace('_', ' ')})."
    )
    feeder, same, differing = GameFeeder(league, saved, side, break_at), 0, 0
    try:
        for choice in feeder.feed(bot):
            if choice.chosen == choice.played:
                same += 1
            else:
                differing += 1
                say(_difference(choice))
    except BdbQuit:
        return False
    except Exception as error:
        when = f"at action {feeder.reached}" if feeder.reached else "before its first action"
        if isinstance(error, BotFailure):
            warn(f"The bot {error}, {when}.", *error.details)
        else:
            warn(f"The bot crashed {when}:", *traceback_lines(error))
        if post_mortem:
            pdb.post_mortem(error.__traceback__)
        return False
    verdict = f"differently in {differing} of" if differing else "the same in all"
    say(f"It chose {verdict} {counted(same + differing, 'action')}.")
    return True


def _outcome(saved: SavedGame, side: Side) -> str:
    ending, others = saved.ending, [saved.names[each] for each in saved.sides if each is not side]
    against = f"against {some_names(others)} and" if others else "and"
    if (score := ending.score(side)) is None:
        return f"{against} had no result"
    if len(others) == 1:
        return f"{against} {({1.0: 'won', 0.0: 'lost'}).get(score, 'drew')}"
    scored = f"scored {points_text(ending.points[side])}"
    return f"{against} came {ordinal(ending.places[side])}, having {scored}" if others else f"and {scored}"


def _load(source: str) -> LoadedBot:
    try:
        cleanup = ExitStack()
        atexit.register(cleanup.close)
        return load_bot(cleanup.enter_context(unpacked(source)))
    except ClientError as error:
        raise SetupError(printable(str(error))) from None


def _side(found: FoundGames, source: str, named: str | None) -> Side:
    """The side that is named, or else the one that this bot played, or else the one that came last."""
    [saved], side_names = found.games, found.league.game.side_names
    places = saved.ending.places
    if named is not None:
        clues = [
            [side for side in saved.sides if names[side].casefold() == named.casefold()]
            for names in (side_names, saved.names)
        ]
    else:
        clues = [
            [side for side in saved.sides if Path(found.sources.get(saved.names[side], "")) == Path(source)],
            [side for side in saved.sides if saved.names[side].casefold() == Path(source).stem.casefold()],
            [side for side, place in zip(saved.sides, places, strict=False) if place == max(places)],
        ]
    for sides in clues:
        if len(sides) == 1:
            return sides[0]
    choices = " or ".join(f"--side {side_names[side]} for {saved.names[side]}" for side in saved.sides)
    raise SetupError(printable(f"Say whose place the bot takes: {choices}."))


def _difference(choice: Choice) -> str:
    before = "the game ended here" if choice.played is None else f"the game had {choice.played}"
    return f"Action {choice.number} (step {choice.step}): {before}, and the bot now chooses {choice.chosen}."
