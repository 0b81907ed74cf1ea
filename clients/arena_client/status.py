"""`arena-bot status`: how an account's bot is doing."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from arena_client import wording
from arena_client.api import Api
from arena_client.driver import Json
from arena_client.errors import NotAMember
from arena_client.terminal import say

_RECENT_GAMES = 50
_NUMBERS_SHOWN = 5
_LOSSES_SHOWN = 3


async def show_status(api: Api, username: str, league: str | None) -> None:
    sections, active = [], []
    for name in await api.leagues_meant(league):
        try:
            status = await api.bot_status(name)
        except NotAMember as refusal:
            if league:
                raise
            sections.append([str(refusal)])
            continue
        recent = await api.get("leagues", name, "games", player=username, kind="bot", limit=_RECENT_GAMES)
        details = await api.get("leagues", name)
        # A pause is also the cause of waiting, which the status gives.
        notices = wording.news(details.get("notices", {}), {})
        sections.append(list(_describe(name, username, status, recent["games"])))
        sections[-1] += (f"  {line}" for line in notices if line != status["message"])
        if details.get("has_grades"):
            sections[-1] += _describe_grade(await api.get("leagues", name, "grade"), api.server, name)
        if recent["games"] or status["version"] or status["waiting"] == "not_ranked":
            active.append(sections[-1])
    for section in active or sections:
        for line in section:
            say(line)


def _describe_grade(report: Json, server: str, league: str) -> Iterator[str]:
    def against(results: list[Json]) -> Iterator[str]:
        for each in results:
            so_far = " so far" if each["has_passed"] is None else ""
            yield f"    {each['summary']} ({wording.games(each['games'])}{so_far})"
            for number in each["losses"][-_LOSSES_SHOWN:]:
                yield f"      lost {server}/leagues/{league}/games/{number}"

    for trial in report["trials"]:
        yield f"  Submission {trial['submission']} of {trial['bot']} against the baselines:"
        yield from against(trial["baselines"])
    if report["is_extended"]:
        yield f"  Your extension for the baselines is until {report['cut_off'][:16].replace('T', ' ')} UTC."
    if grade := report["grade"]:
        points = grade["waits_for"] or f"{grade['points']:g} of {grade['out_of']:g} points."
        yield f"  Grade: {points}"
        yield from against(grade["baselines"])
        if grade["place_points"]:
            yield f"    place {grade['place']} in the league adds {grade['place_points']:g}"


def _results(seats: list[Json], sides: int) -> str:
    if sides == 2 or not all("points" in seat for seat in seats):
        return wording.tally([seat["score"] for seat in seats])
    points = wording.points(fmean(seat["points"] for seat in seats))
    place = f"place {fmean(seat['place'] for seat in seats):.1f} of {sides} and " if sides > 1 else ""
    return f"{place}{points} on average"


def _describe(league: str, username: str, status: Json, recent: list[Json]) -> Iterator[str]:
    yield f"{wording.entrant(username, 'bot', status['version'])} in the league {league}"
    yield f"  {wording.rating(status)}"
    yield f"  {status['message']}"
    own = []
    losses = defaultdict(list)
    for game in recent:
        seats = {(seat["name"].casefold(), seat["kind"]): seat for seat in game["seats"]}
        seat = seats[username.casefold(), "bot"]
        if seat["version"] == status["version"]:  # An earlier version's faults may have been put right.
            own.append(seat)
            if seat["score"] == 0 or seat.get("out"):
                losses[(seat.get("out") or game["reason"]).replace("_", " ")].append(game["number"])
    if own:
        yield f"  Last {wording.games(len(own))}: {_results(own, len(recent[0]['seats']))}."
    for reason, numbers in sorted(losses.items(), key=lambda loss: -len(loss[1])):
        shown = ", ".join(map(str, numbers[:_NUMBERS_SHOWN])) + (", ..." if numbers[_NUMBERS_SHOWN:] else "")
        yield f"    {len(numbers)} lost by {reason}: {'games' if numbers[1:] else 'game'} {shown}"
