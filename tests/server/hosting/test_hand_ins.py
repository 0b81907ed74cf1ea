"""A folder of hand-ins, as courses' sites and people name them."""

import pytest

from arena.hand_ins.folder import sort_hand_ins
from arena.hand_ins.names import NameIndex, read_name
from arena.model import Account
from arena.store.roster import Student
from arena_client.submissions.rules import BadSubmission
from tests.sandbox.test_archives import folder_of
from tests.server.members_kit import load_roster
from tests.server.reporters import enrol
from tests.server.submission_kit import API, check, unzipped, zipped
from tests.server.team_kit import form_team

CLASS = [
    Student("1001", "Ada Lovelace", "ada.l@uni.example", Account(1, "countess"), section="A; Group 3"),
    Student("1002", "García López, José María", "jmg@uni.example", Account(2, "pepe")),
    Student("1003", "Wei Li", "wli3@uni.example", Account(3, "wei")),
    Student("1004", "Wei Li", "wli4@uni.example", Account(4, "li4")),
    Student("1005", "Mary-Jane O'Neil", "", Account(5, "mj"), login="mo55", canvas_id="905"),
]


@pytest.mark.parametrize(
    ("name", "ids", "file"),
    [
        ("lovelaceada_88213_4471902_my_bot.py", "1001", "my_bot.py"),
        ("lovelaceada_LATE_88213_4471902_my_bot-2.py", "1001", "my_bot-2.py"),
        ("garcalpezjosmara_7_8_arena-bot.toml", "1002", "arena-bot.toml"),
        ("oneilmaryjane_7_8_wei.py", "1005", "wei.py"),
        ("liwei_1004_8_bot.py", "1004", "bot.py"),
        ("liwei_77_8_bot.py", "1003 1004", "bot.py"),
        ("lovelaceada_1005_8_bot.py", "1001 1005", "bot.py"),
        ("Jose\u0301 Mari\u0301a Garci\u0301a Lo\u0301pez_1001_assignsubmission_file_/", "1002", ""),
        ("Group 3-Ada Lovelace_55_assignsubmission_file/", "1001", ""),
        ("Ada Lovelace_55_assignsubmission_file_bot.py", "1001", "bot.py"),
        ("Project 2_jmg_attempt_2027-03-01-10-00-00_bot.py", "1002", "bot.py"),
        ("Project 2_pepe_attempt_2027-03-01-10-00-00_bot.py", "1002?", "bot.py"),
        ("nobody_1002_8_bot.py", "1002?", "bot.py"),
        ("bot 1002 AM.py", "1002?", "bot.py"),
        ("10-02/", "1002?", ""),
        ("1002/", "1002", ""),
        ("wei/", "1003 1004", ""),
        ("@wei/", "1003", ""),
        ("Lovelace, Ada (final).zip", "1001?", "Lovelace, Ada (final).zip"),
        ("ada.lovelace.py", "1001", "bot.py"),
        ("hw3-countess/", "1001?", ""),
        ("ADA.L@uni.example/", "1001", ""),
        ("mj/", "1005", ""),
        ("HW 1_mo55_attempt_2027-03-01-10-00-00_bot.py", "1005", "bot.py"),
        ("lovelaceada_905_8_bot.py", "1005", "bot.py"),
        ("Wei Li/", "1003 1004", ""),
        ("Wei Li 1004/", "1003 1004?", ""),
        ("countess and pepe/", "1001 1002?", ""),
        ("weighty/", "?", ""),
    ],
)
def test_a_name_is_matched_to_all_whom_it_may_mean(name, ids, file):
    found = read_name(name.rstrip("/"), is_folder=name.endswith("/"))
    people, is_whole, _ = NameIndex(CLASS).find(found)
    # A question mark stands for a name that only suggests them.
    assert " ".join(sorted(each.roster_id for each in people)) + "?" * (not is_whole) == ids
    assert found.file == file


@pytest.mark.parametrize("own_name", ["x_pepe_attempt_{time}_b.py", "pepe_9_assignsubmission_file_b.py"])
@pytest.mark.parametrize(
    "prefix", ["{who}_7_8_", "{who}_7_assignsubmission_file_", "Project_2_3_{who}_attempt_{time}_"]
)
def test_a_student_cannot_name_a_file_so_that_it_passes_for_a_rivals(tmp_path, prefix, own_name):
    (folder := tmp_path / "all").mkdir()
    for who, name in (("countess", own_name), ("pepe", "bot.py")):
        (folder / (prefix + name).format(who=who, time="2027-03-01-10-00-00")).write_text("#")
    index = NameIndex(CLASS)
    owners = [index.find(each.name).people for each in sort_hand_ins(folder, tmp_path, index)]
    assert owners == [
        {CLASS[0]},
        {CLASS[1]},
    ]


@pytest.mark.league(bots="hosted")
async def test_a_folder_is_submitted_once_and_what_cannot_be_used_is_reported(arena):
    boss, _outsider = await enrol(arena, "boss", "stranger")
    names = "Ada Lovelace,ada", "Bo Diddley,bo", "Cy Twombly,cy", "Di Prima,di", "Ed Wood,ed", "Flo Rida,"
    await load_roster(boss, *(f"s{number},{name}," for number, name in enumerate(names)))
    await form_team("owls", *await enrol(arena, "mate"))
    hand_ins = {
        "lovelaceada_1_2_bot-1.py": "# ada",
        "lovelaceada_1_3_book.txt": "e4",
        "Bo Diddley_7_assignsubmission_file_/code.zip": zipped({"mine/bo.py": "# bo"}),
        "Bo Diddley_7_assignsubmission_file_/report.pdf": "",
        "Bo Diddley_7_assignsubmission_onlinetext_/onlinetext.html": "",
        "cy.py": "# one",
        "Twombly, Cy.py": "# another",
        "di/main.c": "",
        "Flo Rida.py": "#",
        "@owls.py": "# owls",
        "stranger.py": "#",
        ".DS_Store": "",
    }
    upload = zipped({f"Project 2/{name}": content for name, content in hand_ins.items()})
    for query, outcome in (("?dry_run=true", "matched"), ("", "submitted"), ("", "unchanged")):
        summary = await boss.post(API + "/admin/hand-ins" + query, upload)
        assert [(each["username"], each["outcome"]) for each in summary["hand_ins"]] == [
            *(("owls", outcome), ("bo", outcome), ("cy", "ambiguous"), ("di", "refused"), (None, "refused")),
            *(("ada", outcome), (None, "unmatched"), ("cy", "ambiguous")),
        ]
        assert [each.split()[0] for each in summary["missing"]] == ["Cy", "Di", "Ed", "Flo"]
    assert (await arena.anyone.raw("GET", API + "/log")).text.count("code for ada, bo, owls") == 1

    for name in ("ada", "bo", "owls"):
        await check(arena, name, passed=name != "owls")
    submitters = (await boss.get(API + "/admin/submissions"))["submitters"]
    assert [each["username"] for each in submitters if not each["is_working"]] == [
        "cy",
        "di",
        "ed",
        None,
        "owls",
    ]
    final = unzipped((await boss.raw("GET", API + "/admin/code.zip")).content)
    assert set(final) == {"submissions.csv", "ada.zip", "bo.zip"}
    assert unzipped(final["ada.zip"]) == {"bot.py": b"# ada", "book.txt": b"e4"}
    assert unzipped(final["bo.zip"]) == {"bo.py": b"# bo"}
    for_team = await boss.post(API + "/admin/hand-ins?for_teams=true", zipped({"@owls/bot.py": "# 2"}))
    assert for_team["hand_ins"][0]["username"] == "owls"


@pytest.mark.league(bots="hosted")
@pytest.mark.parametrize(
    ("team", "file", "owner"),
    [
        ("hw3-ada", "hw3-ada/bot.py", None),
        ("hw3-lovelace", "hw3-lovelace/bot.py", None),
        ("Ada Lovelace", "Ada Lovelace/bot.py", None),
        ("lovelaceaugusta", "lovelaceaugusta_1_2_bot.py", None),
        ("lovelaceada", "lovelaceada_1_2_bot.py", "ada"),
        ("al7", "HW_al7_attempt_2027-03-01-10-00-00_bot.py", None),
        ("owls", "Screenshot 1002 AM.py", None),
        ("submission", "submission.py", None),
        ("owls", "Rooks/bot.py", "Rooks"),
        ("owls", "@Rooks/bot.py", "Rooks"),
        ("10-02", "1002/bot.py", "ada"),
        ("hw3-ada", "@hw3-ada/bot.py", "hw3-ada"),
        ("owls", "hw3-lovelace.py", None),
        ("owls", "rooks_1_2_bot.py", "Rooks"),
    ],
)
async def test_no_name_that_a_student_chooses_captures_a_hand_in(arena, team, file, owner):
    boss, rival = await enrol(arena, "boss", "rival")
    await arena.register("ada")
    roster = b"id,name,username,team\n1002,Ada Lovelace,ada,Rooks\n1003,Bo Diddley,bo,hw3 lovelace"
    await boss.post("/api/v1/admin/roster?link_existing=true", roster)
    await form_team(team, rival)
    summary = await boss.post(API + "/admin/hand-ins", zipped({file: "#", "bo.py": "#"}))
    lines = {(each["username"], each["outcome"]) for each in summary["hand_ins"]}
    assert lines == {("bo", "submitted"), (owner, "submitted" if owner else "ambiguous")}


@pytest.mark.league(bots="hosted")
async def test_a_team_named_after_the_folder_is_not_handed_all_of_it(arena):
    boss, rival, _ = await enrol(arena, "boss", "rival", "ada")
    await form_team("hw3", rival)
    refusal = await boss.post(API + "/admin/hand-ins", zipped({"hw3/ada.py": "#"}), 400)
    assert "one hand-in or a folder of them" in refusal["message"]


@pytest.mark.league(bots="hosted")
@pytest.mark.parametrize("has_roster", [False, True])
async def test_a_username_captures_no_file_of_that_name(arena, has_roster):
    (boss,) = await enrol(arena, "boss")
    await (load_roster(boss, "s1,Eve Ash,submission,") if has_roster else arena.register("submission"))
    for name, outcome in (("submission.zip", "ambiguous"), ("@submission.zip", "submitted")):
        summary = await boss.post(API + "/admin/hand-ins", zipped({name: zipped({"bot.py": "#"})}))
        assert [each["outcome"] for each in summary["hand_ins"]] == [outcome]


UUID = "3f2b8c1e-77aa-4d10-9b3c-5e6f7a8b9c01"


@pytest.mark.parametrize(
    ("names", "code", "originals"),
    [
        ("weights-10.npz book-7.tar.gz Makefile-2", "", "Makefile book.tar.gz weights-10.npz"),
        (f"util-{UUID}.py net-8.pt v1.2-3.txt", "", "net-8.pt util.py v1.2.txt"),
        ("layer-1.npy layer-2.npy", "", "layer-1.npy layer-2.npy"),
        ("layer-1.npy layer-2-1.npy", "", "layer-1.npy layer-2.npy"),
        (f"layer-1-{UUID}.npy layer-2-3.npy", "", "layer-1.npy layer-2.npy"),
        ("net-1.pt book-1.txt", "load('net-1.pt')", "book.txt net-1.pt"),
        ("net-1.pt net-10.pt", "load('net.pt')", "net-10.pt net.pt"),
    ],
)
def test_only_the_endings_that_canvas_added_are_taken_off(tmp_path, names, code, originals):
    files = dict.fromkeys(names.split(), "") | {"bot-1.py": code}
    folder = folder_of(tmp_path / "all", {f"liwei_7_8_{name}": text for name, text in files.items()})
    (hand_in,) = sort_hand_ins(folder, tmp_path, NameIndex(CLASS))
    assert {each.name for each in hand_in.source.iterdir()} == {"bot.py", *originals.split()}


@pytest.mark.league(bots="hosted")
async def test_blackboards_logins_are_kept_from_the_roster(arena):
    (boss,) = await enrol(arena, "boss")
    roster = "Last Name,First Name,Username,Student ID,Arena Username\nAsh,Ada,aa7,1,ada\nBay,Bo,b_b8,2,bo"
    await boss.post("/api/v1/admin/roster", roster.encode())
    await boss.post("/api/v1/admin/roster", b"id,name\n1,Ada Ash")
    files = {f"HW_1_{login}_attempt_2027-03-01-10-00-00_bot.py": "#" for login in ("aa7", "b_b8")}
    summary = await boss.post(API + "/admin/hand-ins", zipped(files))
    assert [each["username"] for each in summary["hand_ins"]] == ["ada", "bo"]


METADATA = """---
submission_11:
  :submitters:
  - :name: Wei Li
    :sid: 1003
  - :name: A. L.
    :sid:
    :email: ADA.L@uni.example
  :results:
    output: |-
      submission_12:
        :submitters:
        - :sid: '1003'
  :history:
  - :submitters:
    - :sid: '1004'
submission_12:
  :submitters:
  - :name: Mary-Jane O'Neil
submission_13:
  :submitters:
  - :name: Wei Li
    :sid: '1004'
    :email: jmg@uni.example
"""


def test_gradescopes_export_is_matched_by_its_metadata(tmp_path):
    files = {f"submission_{number}/bot.py": "" for number in (11, 12, 13, 14)}
    folder_of(tmp_path / "all/assignment_1002_export", files | {"submission_metadata.yml": METADATA})
    index = NameIndex(CLASS)
    hand_ins = sort_hand_ins(tmp_path / "all", tmp_path, index)
    assert all((each.source / "bot.py").exists() for each in hand_ins)
    assert [
        [
            sorted(person.roster_id for person in index.find(name).people)
            for name in each.name.for_each_author()
        ]
        for each in hand_ins
    ] == [[["1003"], ["1001"]], [["1005"]], [["1002", "1004"]], [[]]]


@pytest.mark.parametrize("text", ["a: [", "[" * 100_000, "\0", "- 1"])
def test_damaged_metadata_is_refused(tmp_path, text):
    folder = folder_of(tmp_path / "all", {"submission_1/bot.py": "", "submission_metadata.yml": text})
    with pytest.raises(BadSubmission, match="Export the submissions from Gradescope again"):
        sort_hand_ins(folder, tmp_path, NameIndex(CLASS))


@pytest.mark.league(bots="hosted", hosting={"run": "uci:./engine", "build": "make"})
async def test_a_hand_in_gets_the_leagues_commands_and_is_told_if_it_is_late(arena):
    boss, ada = await enrol(arena, "boss", "ada")
    assert (await ada.post(API + "/submissions?filename=a.c", b"1", 201))["late"] is None
    code = unzipped((await ada.raw("GET", API + "/submissions/1/code")).content)
    assert code["arena-bot.toml"] == b'run = "uci:./engine"\nbuild = "make"\n'
    await arena.wait(2)
    await boss.post(API + "/admin/freeze", {"at": "now"})
    await arena.wait(2)
    summary = await boss.post(API + "/admin/hand-ins", zipped({"@ada/a.c": "2"}))
    assert summary["hand_ins"][0]["outcome"] == "submitted"
    assert "will not count" in summary["late"]
    second, first = (await ada.get(API + "/submissions"))["submissions"]
    assert (first["late"], second["late"]) == (None, summary["late"])
