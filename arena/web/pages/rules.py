"""A league's rules in words, from its own settings."""

from arena.league import League
from arena.ratings import Rule
from arena.web.http.rendering import Page
from arena.web.http.routes import LEAGUE, Routes

routes = Routes()


@routes.get(LEAGUE + "/rules", needs_past=False)
def rules(league: League) -> Page:
    sections = {"The rating": league.rule_set.describe()}
    if league.is_refereed:
        sections |= {"Who plays whom": _describe_schedule(league), "The clock": _describe_timing(league)}
    return Page("standings/rules.html", sections=sections)


def _duration(seconds: float) -> str:
    """In the largest unit that it fills exactly."""
    units = (("day", 86400), ("hour", 3600), ("minute", 60))
    unit, size = next((each for each in units if seconds and seconds % each[1] == 0), ("second", 1))
    return f"{seconds / size:,.10g} {unit}{'' if seconds == size else 's'}"


def _period(seconds: float) -> str:
    return _duration(seconds).removeprefix("1 ")


def _describe_schedule(league: League) -> tuple[Rule, ...]:
    schedule = league.schedule
    return (
        Rule(
            "Ranked games",
            "The server pairs those who are connected in ranked mode. Nobody picks an opponent.",
        ),
        Rule(
            "How many",
            f"A pair plays its first {schedule.rush_games:,} without delay, "
            f"and then one every {_period(schedule.rematch_seconds)}.",
        ),
        Rule("Who is next", "Humans, then whoever has waited longest. Less certain ratings may go first."),
        Rule("Slots", "While a bot has other opponents to play, no account holds over half of its slots."),
        Rule("Sides", f"A pair takes turns at playing {league.game.side_names[0]}."),
        Rule(
            "Challenges",
            f"They are never ranked, and wait up to {_duration(schedule.challenge_seconds)} for a free slot.",
        ),
        Rule(
            "Pauses",
            f"A bot with {schedule.faults_to_pause:,} crashes, no-shows, untaken games or losses on time "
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
