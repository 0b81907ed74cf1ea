"""A league's rules in words, from its own settings."""

from arena.games import public_settings
from arena.games.protocol import WithDrawOffers
from arena.leagues.league import League
from arena.model.times import to_the_second
from arena.ratings import Rule
from arena.service.hosting.runner_pool import RunnerPool
from arena.settings.fields import as_text, describe_fields
from arena.web.http.rendering import Page, templates
from arena.web.http.routes import LEAGUE, Routes

routes = Routes()


@routes.get(LEAGUE + "/rules", needs_past=False)
def rules(league: League, pool: RunnerPool) -> Page:
    return Page(
        "standings/rules.html",
        game_rules=_describe_game(league) if league.is_refereed else [],
        has_draw_offers=league.is_refereed and isinstance(league.game, WithDrawOffers),
        environment=pool.environment,
    )


def _duration(seconds: float) -> str:
    """In the largest unit that it fills exactly."""
    units = (("day", 86400), ("hour", 3600), ("minute", 60))
    unit, size = next((each for each in units if seconds and seconds % each[1] == 0), ("second", 1))
    return f"{seconds / size:,.10g} {unit}{'' if seconds == size else 's'}"


def _describe_game(league: League) -> list[Rule]:
    """The game's own settings, each explained by its docstring."""
    game, values, rules = league.game, public_settings(league.game), []
    for field in describe_fields({"game": type(game)}):
        if field.key == "players":
            text = f"{league.sides} in each game."
        elif field.key in values:
            value = as_text(values[field.key])
            text = "None." if value in ("none", "") else _with_value(field.meaning, value)
        else:
            text = field.meaning if getattr(game, field.key) else "None."
        rules.append(Rule(field.key.replace("_", " ").capitalize(), text))
    return rules


def _with_value(meaning: str, value: str) -> str:
    value = {"true": "Yes", "false": "No"}.get(value, value)
    return meaning.replace("this many", value) if "this many" in meaning else f"{value}. {meaning}"


templates.filters |= {"duration": _duration, "to_the_second": to_the_second}
