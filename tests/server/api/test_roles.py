"""Every operation and page is called as each role. One that the table does not list fails the test."""

import sys
from functools import cache

import pytest

from arena.web.http.routes import Access, Stake
from arena.web.server import ROUTES
from tests.server.members_kit import browser_of, sample, serving
from tests.server.reporters import enrol
from tests.server.team_kit import TEAMS, form_team
from tests.server.tournament_kit import LATER

ROLES = {
    "anonymous",
    "member",
    "non-member",
    "teammate",
    "former teammate",
    "league admin",
    "admin of another league",
    "server admin",
}
SIGNED_IN = ROLES - {"anonymous"}
MEMBERS = {"member", "teammate", "former teammate"}
ADMINS = {"league admin", "server admin"}
READERS = MEMBERS | ADMINS
"""Those who can see the league, which is hidden."""

# Who is let in, and the routes by their module and function.
TABLE = [
    (ROLES, """
        api.accounts: register
        api.leagues: list_leagues
        api.logins: ask_login collect_login
        api.monitoring: get_health
        api.openapi: get_open_api
        api.teams: get_team
        pages.account: sign_in_or_up sign_in sign_up sign_out
        pages.mail: forgot_password ask_for_reset unsubscribe_page unsubscribe
        pages.provider: go_to_provider come_back newcomer_page finish
        pages.standings.leaderboard: home
        pages.static: static
        pages.teams: team_page
        pages.welcome: welcome set_password
    """),
    (SIGNED_IN, """
        api.accounts: create_token list_tokens revoke_token
        api.leaving: download_own_data delete_own_account
        pages.leaving: leaving_page leave
        api.members: join_league
        api.teams: form_team list_teams
        pages.account: account_page change_password make_token revoke_token
        pages.mail: ask_to_confirm set_notices confirm_page confirm
        pages.approval: approval_page decide
        pages.members: join_page join_by_form
        pages.provider: attach
        pages.teams: teams_page form_team decline
        pages.welcome: attach
    """),
    ({"teammate"}, """
        api.teams: invite_to_team drop_team_invitation join_team
        api.teams: create_team_token list_team_tokens revoke_team_token
        pages.teams: join_team invite withdraw make_token revoke_token
    """),
    # To leave twice is harmless.
    ({"teammate", "former teammate"}, """
        api.teams: leave_team
        pages.teams: leave_team
    """),
    (READERS, """
        api.admin.audit_log: get_league_log
        api.admin.league: get_frozen
        api.admin.tournaments: list_tournaments
        api.downloads: download_results_csv download_results download_pgn download_games
        api.downloads: download_steps download_game_steps
        api.games: list_games get_game_file
        api.leagues: get_league
        api.reports: get_match get_result
        api.standings: get_standings get_standings_csv
        api.tournaments: get_tournament
        api.standings: list_versions
        pages.admin.audit_log: league_log
        pages.admin.league: frozen_standings
        pages.games.game: game_page frames views viewer live
        pages.games.listing: games
        pages.reports.results: result_page download_replay
        pages.rules: rules
        pages.standings.entrant: badge
        pages.standings.crosstable: crosstable
        pages.standings.entrant: entrant_page
        pages.standings.leaderboard: front_page live
        pages.standings.versus: versus
        pages.static: board_file
        pages.tournaments.listing: tournaments_page live games_page
        pages.tournaments.tournament: tournament_page live
    """),
    (MEMBERS, """
        api.grades: get_grade
        pages.grades: grade_page
        api.leagues: get_status list_opponents
        api.play: play
        api.reports: open_match report_match confirm_match contest_match withdraw_match
        api.reports: list_awaiting attach_replay
        api.submissions: list_submissions submit_bot get_submission download_submission restore_submission
        api.submissions: get_seat_reports
        api.tournaments: sign_up leave_tournament
        pages.play: play_page
        pages.reports.matches: report_page submit awaiting answer
        pages.reports.results: upload_replay
        pages.submissions: submissions_page submit submission_page restore download
        pages.tournaments.tournament: change_entry
    """),
    (ADMINS, """
        api.grades: list_grades get_students_grade submit_baseline change_baseline remove_baseline
        api.grades: extend unextend
        pages.grades: grades_page students_grade_page submit_baseline change
        api.admin.league: get_overview pause resume freeze unfreeze announce clear_announcement export_frozen
        api.admin.league: preview_deadline count_group
        api.admin.gradebook: fill_gradebook
        pages.admin.gradebook: show_gradebook fill_gradebook
        api.admin.league_settings: get_settings change_settings archive reopen
        api.admin.results: preview_void_player void_player
        api.admin.results: settle_result void_results end_season import_results
        api.admin.runners: get_runners
        pages.admin.runners: league_runners
        api.admin.submissions: list_submitters submit_hand_ins download_final_code prune_code
        api.admin.tournaments: register_tournament name_winners
        api.members: get_members add_members remove_members replace_league_code
        api.tournaments: preview_tournament schedule_tournament withdraw_entrant export_tournament
        api.tournaments: pause_tournament resume_tournament cancel_tournament finish_tournament_by
        pages.admin.league: league_admin old_address submit preview_deadline prize_groups count_group
        pages.admin.league_settings: league_settings change_settings set_archived
        pages.admin.voiding: preview submit
        pages.admin.voiding: preview_player void_player
        pages.admin.submissions: submitters_page hand_in history_page submission_page download prune
        pages.admin.tournaments: new_tournament schedule manage control
        pages.members: members_page change_members
    """),
    # Only a runner's token is good for these.
    (set(), """
        api.runners: list_hosted_leagues open_runner_socket fetch_code
    """),
    ({"server admin"}, """
        api.admin.runners: list_runner_tokens make_runner_token revoke_runner_token
        pages.admin.runners: runner_tokens change_runner_token
        api.admin.accounts: get_policy set_policy list_accounts add_account reset_password suspend reinstate
        api.admin.audit_log: get_server_log
        api.admin.mail: get_mail send_test_mail mail_student_links
        pages.admin.mail: show_mail send_test_mail mail_links mail_link
        api.admin.league_settings: make_league
        api.admin.roster: get_roster import_roster make_student_links remove_student unclaim_student
        api.members: appoint_league_admin dismiss_league_admin
        api.leaving: delete_account preview_league_deletion delete_league
        pages.leaving: account_deletion delete_account league_deletion delete_league
        api.monitoring: metrics
        api.teams: remove_from_team
        pages.admin.accounts: home set_policy list_accounts change_account
        pages.admin.audit_log: server_log
        pages.admin.league_settings: new_league make_league
        pages.admin.roster: show_roster import_roster download_links make_link remove_student unclaim_student
        pages.members: change_admins
    """),
]  # fmt: skip

# What a stake means for each admin route that changes something or reads code. It allows the rest.
STAKES = [
    (Stake.BARS, """
        api.grades: list_grades get_students_grade submit_baseline change_baseline remove_baseline
        api.grades: extend unextend
        pages.grades: grades_page students_grade_page submit_baseline change
        api.admin.league: pause resume freeze unfreeze count_group
        api.admin.gradebook: fill_gradebook
        pages.admin.gradebook: fill_gradebook
        api.admin.league_settings: change_settings archive reopen
        api.admin.results: void_player
        api.admin.results: void_results end_season import_results
        api.admin.submissions: submit_hand_ins download_final_code prune_code
        api.admin.tournaments: register_tournament name_winners
        api.members: add_members remove_members replace_league_code appoint_league_admin dismiss_league_admin
        api.tournaments: withdraw_entrant pause_tournament resume_tournament cancel_tournament
        api.tournaments: schedule_tournament finish_tournament_by
        pages.admin.league: submit count_group
        pages.admin.league_settings: change_settings set_archived
        pages.admin.voiding: void_player
        pages.admin.submissions: hand_in history_page submission_page download prune
        pages.admin.tournaments: schedule control
        pages.admin.voiding: submit
        pages.members: change_members change_admins
    """),
    # test_stakes.py has these operations' cases.
    (Stake.DEPENDS, """
        api.admin.accounts: reset_password suspend reinstate
        api.admin.mail: mail_student_links
        pages.admin.mail: mail_links mail_link
        api.admin.results: settle_result
        api.leaving: delete_account preview_league_deletion delete_league
        pages.leaving: delete_account league_deletion delete_league
        api.admin.roster: import_roster make_student_links remove_student unclaim_student
        api.admin.runners: make_runner_token revoke_runner_token
        api.teams: remove_from_team
        pages.admin.accounts: change_account
        pages.admin.league: submit
        pages.admin.roster: import_roster download_links make_link remove_student unclaim_student
        pages.admin.runners: change_runner_token
    """),
    (Stake.ALLOWED, """
        api.admin.accounts: set_policy add_account
        api.admin.league: announce clear_announcement preview_deadline
        api.admin.league_settings: make_league
        api.tournaments: preview_tournament
        api.admin.mail: send_test_mail
        pages.admin.mail: send_test_mail
        pages.admin.accounts: set_policy
        pages.admin.league: submit preview_deadline
        pages.admin.league_settings: make_league
    """),
]  # fmt: skip


def rows_of(table):
    return [
        (f"arena.web.{module}.{function}", value)
        for value, lines in table
        for module, _, functions in (line.strip().partition(": ") for line in lines.splitlines())
        for function in functions.split()
    ]


ALLOWED = dict(rows_of(TABLE))
ADMIN_ROUTES = [route for route in ROUTES if route.access in (Access.ADMIN, Access.SERVER_ADMIN)]
# A body that cannot be read would be refused before these ask who is in the team.
BODIES = {name: {"username": "guest"} for name in ("invite_to_team", "invite", "withdraw")}
# These would go on to refuse everyone for want of proof, so they get a password that cannot be read.
BODIES |= {"delete_own_account": {"password": 0}, "leave": {"password": "\0"}}
# These change the caller's role, so they come last.
ORDER = {"leave_team": 1, "sign_out": 2}


@cache
def web_modules():
    return {
        name: each
        for name, each in sys.modules.items()
        if name.startswith(("arena.web.api.", "arena.web.pages."))
    }


def name_of(route):
    [module] = [name for name, each in web_modules().items() if route in getattr(each, "routes", ())]
    return f"{module}.{route.function.__name__}"


def test_the_table_lists_every_route():
    assert sorted({name_of(route) for route in ROUTES} ^ ALLOWED.keys()) == []


def test_every_admin_route_declares_what_a_stake_means_as_the_table_says():
    declared = {
        (name_of(route), route.stake)
        for route in ADMIN_ROUTES
        if (route.method, route.stake) != ("GET", Stake.ALLOWED)
    }
    assert declared ^ set(rows_of(STAKES)) == set()


async def test_a_stake_bars_just_the_routes_that_declare_it(database, nursery):
    async with serving(database, nursery, final={}) as arena:
        boss, _ = await enrol(arena, "boss", "ann")
        cup = {"name": "cup", "system": "round-robin", "entrants": ["boss", "ann"], "start": LATER}
        await boss.post("/api/v1/leagues/final/admin/tournaments", cup)
        api, site = browser_of(arena, boss.headers), browser_of(arena)
        site.session.cookies["arena_session"] = boss.auth
        wrong = []
        for route in ADMIN_ROUTES:
            browser = api if route.path.startswith("/api/") else site
            path = sample(route.path, "final", name="cup") + "?username=ann"
            reply = await browser.visit(path, route.method, allow_redirects=False)
            if (reply.status_code == 403 and "You have a stake" in reply.text) != (route.stake is Stake.BARS):
                wrong.append((route.path, reply.status_code))
        assert wrong == []


async def cast(arena):
    """A caller for each role. The league is final, and the team is owls."""
    names = {role: "boss" if role == "server admin" else role.replace(" ", "-") for role in sorted(SIGNED_IN)}
    callers = dict(zip(names, await enrol(arena, *names.values()), strict=True))
    boss = callers["server admin"]
    founder, _ = await enrol(arena, "founder", "guest")
    members = "/api/v1/leagues/{}/admin/members/"
    await boss.post(members.format("final") + "add", {"usernames": [names[role] for role in MEMBERS]})
    for league, role in (("final", "league admin"), ("other", "admin of another league")):
        await boss.post(members.format(league) + "appoint", {"username": names[role]})
    await form_team("owls", founder, callers["teammate"], callers["former teammate"])
    await callers["former teammate"].post(TEAMS + "/owls/leave")
    return callers | {"anonymous": arena.anyone}


def is_turned_away(reply):
    if reply.status_code == 303:
        return reply.headers["Location"].startswith("/sign-in")
    return reply.status_code in (401, 403) or "There is no league" in reply.text


@pytest.mark.parametrize("kind", ["api", "pages"])
async def test_each_role_is_let_in_only_where_the_table_says(database, nursery, kind):
    async with serving(database, nursery, final={"members": "list", "hidden": True}, other={}) as arena:
        browsers = {}
        for role, caller in (await cast(arena)).items():
            browsers[role] = browser = browser_of(arena)
            if caller.auth and kind == "pages":
                browser.session.cookies["arena_session"] = caller.auth
            else:
                browser.session.headers.update(caller.headers)
        routes = [route for route in ROUTES if name_of(route).startswith(f"arena.web.{kind}.")]
        wrong = []
        for route in sorted(routes, key=lambda route: ORDER.get(route.function.__name__, 0)):
            path, body = (
                sample(route.path, "final", team="owls", username="guest"),
                BODIES.get(route.function.__name__),
            )
            for role, browser in browsers.items():
                reply = await browser.visit(
                    path, route.method, **{"json" if kind == "api" else "data": body}, allow_redirects=False
                )
                assert reply.status_code < 500, (path, role)
                if is_turned_away(reply) == (role in ALLOWED[name_of(route)]):
                    wrong.append((route.function.__name__, role, reply.status_code))
        assert wrong == []
