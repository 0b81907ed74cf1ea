"""The form that opens or reports a match, as its viewer sees it: "I won", "with me", "against me"."""

import hashlib

from arena.model import Account, Json, Kind
from arena.ratings.reporting import MOST_PLAYERS
from arena.service.reports.claims import MOST_GAMES, MatchOpening, Report
from arena.service.reports.queries import Match
from arena.web.http.requests import Form, convert


def filled_from(match: Match, viewer: Account) -> Form:
    """The form with a match's players and terms filled in. The viewer is player 0."""
    details = match.details
    form = {"match": str(match.id), "category": details.category, "game": details.game}
    form |= {"tournament": details.tournament, "practice": "yes" if details.practice else ""}
    in_order = sorted(match.participants, key=lambda each: each.entrant.account != viewer)
    for index, (entrant, faction) in enumerate(in_order):
        form[f"name{index}"], form[f"faction{index}"] = entrant.account.name, faction
        form[f"bot{index}"] = "yes" if entrant.kind is Kind.BOT else ""
    return form


def opening_in(form: Form, viewer: Account) -> MatchOpening:
    return convert({**_terms(form, viewer), "practice": bool(form.get("practice"))}, MatchOpening)


def report_in(form: Form, viewer: Account) -> Report:
    names = _names(form, viewer)
    mine = [name for index, name in names.items() if index == 0 or form.get(f"side{index}") == "with"]
    theirs = [name for name in names.values() if name not in mine]
    outcomes = {"won": {"winners": mine}, "lost": {"winners": theirs}, "drawn": {"draw": True}}
    given = [form.get(f"result{index}", "") for index in range(MOST_GAMES)]
    fields = {
        "games": [outcomes[outcome] for outcome in given if outcome in outcomes],
        "finish": form.get("finish") or "played",
        "match": form.get("match") or None,
        "key": _key(form),
    }
    return convert(_terms(form, viewer) | fields, Report)


def _key(form: Form) -> str:
    """The same copy of the form with other values is another report."""
    return hashlib.sha256(ascii(sorted(form.items())).encode()).hexdigest()[:32] if form.get("key") else ""


def _names(form: Form, viewer: Account) -> dict[int, str]:
    others = {index: form.get(f"name{index}", "").strip() for index in range(1, MOST_PLAYERS)}
    return {0: viewer.name} | {index: name for index, name in others.items() if name}


def _terms(form: Form, viewer: Account) -> Json:
    players = [
        {"name": name, "bot": bool(form.get(f"bot{index}")), "faction": form.get(f"faction{index}", "")}
        for index, name in _names(form, viewer).items()
    ]
    return {"players": players} | {name: form.get(name, "") for name in ("category", "tournament", "game")}
