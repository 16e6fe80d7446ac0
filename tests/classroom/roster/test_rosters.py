import pytest

from classroom.helpers import blackboard, enter, metadata, scores, work
from tightbound.errors import TightboundError

PLAIN = 'id,name,email\n007,"Ñu, Zoë",zoe@example.edu\n0080,Tev Varnek,tev@example.edu\n'
TWINS = "id,name,login\n7001,Sam Oke,soke1\n7002,Sam Oke,soke2\n7003,Ula Prest,ula\n"
TIME = "2031-02-10 10:00:00 Z"


@pytest.mark.parametrize(
    "roster",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        "Statistics, spring term\nPrinted by the registry\n\n"
        + PLAIN
        + "\n,,\nTotal: 2 students\n",
        "sep=;\nStudent ID;Full Name;Mean\n007;Ñu, Zoë;1,5\n0080;Tev Varnek;2,5\n",
        "Name\tStudent #\nÑu, Zoë\t007\nTev Varnek\t0080\n",
        'ID, NAME\n007, "Ñu, Zoë"\n0080 , Tev Varnek \n',
        PLAIN + '007,"Ñu, Zoë",zoe@example.edu\n',
        'Name,SID,Role\n"Ñu, Zoë",007,Student\nTev Varnek,0080,Student\nProf Ash,1,Instructor\n',
    ],
)
def test_every_row_is_matched_and_comes_out_unchanged(school, roster):
    grades = school.grade({"007.py": work(), "80.py": work(1)}, roster)
    found = [(who, row["name"], row["score"]) for who, row in grades.items()]
    assert found == [("007", "Ñu, Zoë", "10"), ("0080", "Tev Varnek", "5")]


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("", "is empty"),
        (b"PK\x03\x04", "Save it as CSV"),
        ("007,Oda\n008,Tev\n", "no header row"),
        ("id,name\n", "no students"),
        ("id,name\n007,Brimm, Oda\n", "line 2 has more cells"),
        ('title\nid,name\n007,"Oda\n008,Tev\n', "line 3 has a quote"),
        ("id,name\n007,Oda\n007,Tev\n", "line 3: Tev has the id 007, but so has Oda on line 2"),
        ("name\nOda\nOda\n", "Add ids"),
        ("id,name\n2.03E+11,Oda\n", "rounded"),
        ("id,name\n1,Wim\n", "None of the 1 submissions"),
    ],
)
def test_a_bad_roster_is_refused_with_its_place(school, roster, message):
    with pytest.raises(TightboundError, match=message):
        school.grade({"007.py": work()}, roster)


@pytest.mark.parametrize(
    "stem", ["7003", "Prest, Ula", "ula_prest_hw2_em", "hw2-7003 (1)", "ULA", "ula_hw2", "prestula"]
)
def test_a_hand_named_file_finds_its_owner(school, stem):
    grades = school.grade({f"{stem}.py": work(), "soke2.py": work(1)}, TWINS)
    assert scores(grades) == {"7001": "", "7002": "5", "7003": "10"}
    assert grades["7001"]["status"] == "missing"


@pytest.mark.parametrize("stem", ["Sam Oke", "ula_tann", "7001 Ula Prest", "Ula Prest 99999"])
def test_a_file_that_could_be_anothers_is_given_to_nobody(school, stem):
    grades = school.grade({f"{stem}.py": work(), "soke2.py": work(1)}, TWINS)
    assert scores(grades) == {"7001": "", "7002": "5", "7003": "", stem: "10"}
    assert "Not on the roster" in grades[stem]["notes"]


def test_two_files_without_times_are_both_graded_and_neither_counts(school):
    grades = school.grade({"ula.py": work(), "ula (1).py": work(1), "7001.py": work()}, TWINS)
    assert (grades["7003"]["status"], grades["7003"]["score"]) == ("undecided", "")
    assert (grades["ula.py"]["score"], grades["ula (1).py"]["score"]) == ("10", "5")


def test_one_students_loose_files_are_one_submission(school):
    grades = school.grade({"7003_code.py": work(), "7003_answers.pdf": "%PDF"}, TWINS)
    assert scores(grades) == {"7001": "", "7002": "", "7003": "10"}
    assert (school.out / "written" / "7003.pdf").read_text() == "%PDF"


def test_canvas_ids_that_are_the_rosters_keep_namesakes_apart(school):
    files = {"okesam_7001_91_a.py": work(1), "okesam_7002_92_a.py": work(2)}
    files |= {"prestula_7999_93_a.py": work(3)}
    assert scores(school.grade(files, TWINS)) == {"7001": "5", "7002": "6", "7003": "", "7999": "7"}


def test_canvas_ids_that_only_collide_with_the_rosters_are_not_trusted(school):
    files = {"prestula_7001_91_a.py": work(1), "okesam_55_92_a.py": work(2)}
    assert scores(school.grade(files, TWINS)) == {"7001": "", "7002": "", "7003": "5", "55": "6"}


def test_blackboard_matches_by_username(school):
    roster = (
        '"Last Name"\t"First Name"\t"Username"\t"Student ID"\n'
        '"Oke"\t"Sam"\t"soke1"\t"07"\n"Oke"\t"Sam"\t"soke2"\t""\n'
    )
    files = blackboard("Sam Oke", "soke2", "2031-02-10-10-00-00", {"a.py": work()})
    assert scores(school.grade(files, roster.encode("utf-16"))) == {"07": "", "soke2": "10"}


def test_gradescope_ids_that_disagree_are_not_guessed(school):
    mistyped = ("Tev Varnek", "007", "tev@example.edu")
    text = metadata((1, TIME, [("Zoe Nu", "", "ZOE@example.edu")]), (2, TIME, [mistyped]))
    files = {"submission_metadata.yml": text, "submission_1/a.py": work(), "submission_2/a.py": ""}
    grades = school.grade(files, PLAIN)
    assert scores(grades) == {"007": "10", "0080": "", "tev@example.edu": "0"}
    assert "several people" in grades["tev@example.edu"]["notes"]


def test_only_work_handed_in_under_a_groups_name_goes_to_the_group(school):
    roster = "id,name,group\n1,Oda Brimm,Team 4\n2,Tev Varnek,Team 4\n3,Ula,Lab B\n4,Wim,Lab B\n"
    grades = school.grade({"team_4/hw2_em.py": work(), "3.py": work(1)}, roster)
    assert scores(grades) == {"1": "10", "2": "10", "3": "5", "4": ""}


def test_a_roster_that_only_resembles_a_gradebook_is_a_roster(school):
    assert scores(school.grade({"S01.py": work()}, "Student,ID,Section\nOda,S01,A\n")) == {
        "S01": "10"
    }
    assert not (school.out / "canvas-import.csv").exists()


def test_a_rosters_times_count_only_where_they_are_certain(school):
    school.block["due"] = "2031-02-10 20:00"
    roster = "id,submitted\noda,11.02.2031 09:00\ntev,11/02/2031 09:00\n"
    grades = school.grade({"oda.py": work(), "tev.py": work()}, roster)
    assert scores(grades) == {"oda": "9", "tev": "10"}
    assert 'line 3: "11/02/2031 09:00" is not a time' in school.notices


@pytest.mark.parametrize(
    ("encoding", "names", "comment"),
    [
        ("cp1250", ["Łukasz Wiśniewski", "Jiří Dvořák"], "Výborně, řešení je správné"),
        ("cp1251", ["Иван Петров", "Ольга Смирнова"], "Очень хорошо"),
        ("cp1254", ["Ayşe Yılmaz", "Çağrı Öztürk"], "Çok iyi, doğru yanıt"),
        ("cp949", ["김민준", "이서연"], "잘했습니다"),
        ("mac-roman", ["Zoë Núvel", "Søren Maß"], "Très élégant"),
    ],
)
def test_older_encodings_are_read_and_the_guess_is_told(school, encoding, names, comment):
    roster = "id,name\n7001,{}\n7002,{}\n".format(*names).encode(encoding)
    school.grade({"7001.py": work()}, roster)
    sheet = school.out / "marks.csv"
    enter(sheet, "7001", proof="1", comment=comment)
    sheet.write_bytes(sheet.read_text("utf-8").encode(encoding))
    assert [row["name"] for row in school.grade({"7001.py": work()}, roster).values()] == names
    assert comment in school.page("feedback/7001.html")
    for file in ("roster0.csv", "marks.csv"):
        assert f"{file} is not UTF-8, so its encoding was guessed: {encoding}" in school.notices


def test_a_registrars_name_columns_make_full_names(school):
    roster = "ID,Preferred First Name,Legal First Name,Last Name\n7,,Oda,Brimm\n8,T,Tev,Varnek\n"
    grades = school.grade({"7.py": work()}, roster)
    assert [row["name"] for row in grades.values()] == ["Oda Brimm", "Tev Varnek"]


def test_an_extension_holds_when_a_spreadsheet_drops_the_zeros(school):
    school.block |= {"due": "2031-02-10 20:00", "extensions": {"007002": "2031-02-13"}}
    roster = "id,submitted\n7001,2031-02-12 09:00\n7002,2031-02-12 09:00\n"
    grades = school.grade({"7001.py": work(), "7002.py": work()}, roster)
    assert scores(grades) == {"7001": "8", "7002": "10"}


@pytest.mark.parametrize(
    "times", [("2/13/2031 21:14", "2/11/31 9:00 AM"), ("13/02/2031 21:14", "11/02/2031 09:00")]
)
def test_one_date_settles_the_order_of_its_column(school, times):
    school.block["due"] = "2031-02-10 20:00"
    roster = "id,submitted\noda,{}\ntev,{}\n".format(*times)
    grades = school.grade({"oda.py": work(), "tev.py": work()}, roster)
    assert scores(grades) == {"oda": "6", "tev": "9"}


@pytest.mark.parametrize("title", ["hw2-em", "mixtures-2031"])
def test_github_classroom(school, title):
    roster = (
        "identifier,github_username,github_id,name\n"
        "7001,wiz-kid77,55,Oda Brimm\n7002,kid77,56,\n7003,Ula-P,7001,Ula\n7004,,,\n"
    )
    logins = ["wiz-kid77", "kid77", "ula-p"]
    files = {f"{title}-{login}/hw2_em.py": work(n) for n, login in enumerate(logins)}
    grades = school.grade(files, roster)
    assert scores(grades) == {"7001": "4", "7002": "5", "7003": "6", "7004": ""}
