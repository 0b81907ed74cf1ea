"""A league's rules in words, from its own settings."""

from arena.games import WithDrawOffers, public_settings
from arena.hosting.messages import Installed
from arena.hosting.settings import BotPlace
from arena.leagues.league import League
from arena.model.times import to_the_second
from arena.ratings import Rule
from arena.service.hosting.runner_pool import RunnerPool
from arena.settings.fields import as_text, describe_fields
from arena.web.http.rendering import Page
from arena.web.http.routes import LEAGUE, Routes

routes = Routes()


@routes.get(LEAGUE + "/rules", needs_past=False)
def rules(league: League, pool: RunnerPool) -> Page:
    sections = {"The rating": league.rule_set.describe()}
    sections["Who may play"] = _describe_entry(league)
    if league.is_refereed:
        if game_rules := _describe_game(league):
            sections["The game"] = game_rules
        sections |= {"Who plays whom": _describe_schedule(league), "The clock": _describe_timing(league)}
    if league.bots.takes_submissions:
        sections["Hosted bots"] = _describe_hosting(league, pool.environment)
    return Page("standings/rules.html", sections=sections)


def _duration(seconds: float) -> str:
    """In the largest unit that it fills exactly."""
    units = (("day", 86400), ("hour", 3600), ("minute", 60))
    unit, size = next((each for each in units if seconds and seconds % each[1] == 0), ("second", 1))
    return f"{seconds / size:,.10g} {unit}{'' if seconds == size else 's'}"


def _period(seconds: float) -> str:
    return _duration(seconds).removeprefix("1 ")


def _describe_game(league: League) -> tuple[Rule, ...]:
    """The game's own settings, each explained by its docstring."""
    game, values, rules = league.game, public_settings(league.game), []
    for field in describe_fields({"game": type(game)}):
        if field.key in values:
            value = as_text(values[field.key])
            text = "None." if value in ("none", "") else _with_value(field.meaning, value)
        else:
            text = field.meaning if getattr(game, field.key) else "None."
        rules.append(Rule(field.key.replace("_", " ").capitalize(), text))
    if isinstance(game, WithDrawOffers):
        rules.append(
            Rule(
                "Draw offers",
                f"Two people may agree to a draw. Each may offer one every {game.moves_per_draw_offer} "
                "moves, and in a ranked or tournament game must make that many first. Bots take no part.",
            )
        )
    return tuple(rules)


def _with_value(meaning: str, value: str) -> str:
    value = {"true": "Yes", "false": "No"}.get(value, value)
    return meaning.replace("this many", value) if "this many" in meaning else f"{value}. {meaning}"


def _describe_entry(league: League) -> tuple[Rule, ...]:
    described = [Rule("Members", f"The league is open to {league.membership.audience}.")]
    if league.opens_at is not None:
        described.append(Rule("Opening", f"No game starts before {to_the_second(league.opens_at)}."))
    if league.is_refereed and league.house_bots:
        described.append(
            Rule("House bots", f"The server runs {', '.join(league.house_bots)}. They win no prize.")
        )
    return tuple(described)


def _describe_schedule(league: League) -> tuple[Rule, ...]:
    schedule = league.schedule
    return (
        Rule(
            "Ranked games",
            f"The server pairs {'hosted bots and ' * league.bots.takes_submissions}those who are connected"
            " in ranked mode. Nobody picks an opponent.",
        ),
        Rule(
            "How many",
            f"A pair plays its first {schedule.rush_games:,} without delay, "
            f"and then one every {_period(schedule.rematch_seconds)}.",
        ),
        Rule(
            "Who is next",
            f"Humans, then whoever has waited longest. A bot whose Elo is known to within "
            f"{schedule.settled_bound:,} points lets others go first.",
        ),
        Rule(
            "Polling clients",
            f"One counts as connected for {_duration(schedule.presence_seconds)} after it polls. "
            f"After a game its slot stays taken for {_duration(schedule.finish_seconds)}, "
            "unless it says that it has finished.",
        ),
        Rule("Slots", "While a bot has other opponents to play, no account holds over half of its slots."),
        Rule("Sides", f"A pair takes turns at playing {league.game.side_names[0]}."),
        Rule(
            "Challenges",
            f"They are never ranked, and wait up to {_duration(schedule.challenge_seconds)} for a free slot.",
        ),
        Rule(
            "Pauses",
            f"A player with {schedule.faults_to_pause:,} crashes, no-shows, untaken games or losses on time "
            "without a move in a row is "
            f"paused for {_duration(schedule.pause_seconds)}. Starting it again lifts one pause every "
            f"{_period(schedule.pause_lift_seconds)}.",
        ),
    )


def _describe_timing(league: League) -> tuple[Rule, ...]:
    timing = league.timing
    if (control := timing.control) is None:
        clock = f"There is no clock, but taking {_duration(timing.stall_seconds)} over one action loses."
    else:
        increment = f", plus {_duration(control.increment)} after each turn" if control.increment else ""
        period = f" for every {control.moves} turns" if control.moves else ""
        clock = f"Each side has {_duration(control.seconds)}{period}{increment}."
    return (
        Rule("Time", clock),
        Rule(
            "Offers",
            f"A game not taken up within {_duration(timing.take_seconds)} is called off, with no result.",
        ),
        Rule(
            "No-shows",
            f"A side that is not ready {_duration(timing.ready_seconds)} after taking a game up loses.",
        ),
        Rule("Leaving", "The clock runs on. A resignation or a crash is a loss."),
        Rule(
            "Restarts",
            "Games resume when the server is back, and the clock waits up to "
            f"{_duration(timing.resume_seconds)} for the side on turn.",
        ),
    )


def _describe_hosting(league: League, environment: Installed | None) -> tuple[Rule, ...]:
    limits = league.hosting
    where = "Bots are handed in, and the server runs them. "
    if league.bots is BotPlace.HOSTED:
        where += "None can connect from elsewhere."
    else:
        where += "A bot may connect from its author's machine instead, as a version of its own."
    software = "The first runner to connect will report the version of Python, and the packages."
    if environment:
        packages = sorted(environment.packages.items(), key=lambda package: package[0].casefold())
        listed = ", ".join(f"{name} {version}" for name, version in packages) or "no packages"
        software = f"Python {environment.python}, with {listed}."
    return (
        Rule("Where bots run", where),
        Rule(
            "Submissions",
            f"An account may make {limits.submissions_per_day:,} in 24 hours. Each has at most "
            f"{limits.files:,} files and {limits.unpacked_mb:,} MB, and {limits.packed_mb:,} MB as a zip. "
            f"Its build may take {_duration(limits.build_seconds)}.",
        ),
        Rule(
            "Which one counts",
            "The last that passes its check, of those received before a deadline or a tournament's start.",
        ),
        Rule(
            "In a game",
            f"A bot has {limits.cores} core{'s' * (limits.cores > 1)}, {limits.memory_mb:,} MB of memory, "
            f"{limits.processes:,} processes and threads, {limits.scratch_mb:,} MB of scratch space, and no "
            "network. One that passes a limit loses that game.",
        ),
        Rule(
            "Output",
            f"The first and last {limits.output_kb:,} kB of each game are kept for "
            f"{_duration(limits.output_days * 86400)}, for the bot's owners and the admins.",
        ),
        Rule("Software", f"{software} Nothing is installed from the network."),
    )
