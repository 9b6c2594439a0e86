"""A new download against the results that are stored already."""

import shutil
from pathlib import Path

import pytest

from grader.common.errors import UserError
from grader.records.gradebook import grades
from tests.desk.marking import give
from tests.downloads import GRAM, MAPS, REACH, zipped
from tests.office import EXERCISE, work
from tests.office import office as office

RELEASED = Path(__file__).parents[1] / "released" / "format_1"
LAYOUTS = {
    "canvas": ("{0}_{1}", "{0}_{1}_{2}{1}_hw.ipynb"),
    "blackboard": ("{0}", "HW{2}_{0}_attempt_2026-03-0{2}-10-00-00_hw.ipynb"),
    "flat": ("{0}", "{0}.ipynb"),
    "folders": ("{0}", "{0}/hw.ipynb"),
}
CLASS = {"ana": 101, "bo": 102, "cy": 103}
BOOK = "Student,ID,Section,HW (1)\nPoints Possible,,,20\nAna,101,A,\nBo,102,A,\n"


def download(layout, week, name, **own):
    files = {student: own.get(student, work(0.5, name)) for student in CLASS}
    return {LAYOUTS[layout][1].format(s, CLASS[s], week): data for s, data in files.items()}


@pytest.mark.parametrize("options", [(), ("--assignment", "03")], ids=["default", "named"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_wrong_weeks_notebook_is_flagged_and_changes_no_mark(office, layout, options):
    ana = LAYOUTS[layout][0].format("ana", 101)
    office.grade(download(layout, 2, GRAM, ana=work(0.1)))
    week_3 = download(layout, 3, REACH, ana=work(1))
    for _ in range(2):
        assert "wrong assignment" in office.grade(week_3, *options)
        assert (office.totals()[ana, "02"], office.totals("status")[ana, "03"]) == ("2", "ungraded")
    assert office.term()[ana] == ["2", "", "10"]

    office.grade(week_3, "--assignment", "02")
    assert [score for (_, week), score in office.totals().items() if week == "02"] == [
        "20",
        "10",
        "10",
    ]
    office.grade(download(layout, 3, REACH))
    assert office.totals()[ana, "03"] == "10"


@pytest.mark.parametrize("stray", [work(1), work(1)[:-9]], ids=["whole", "cut short"])
def test_a_stray_replaces_neither_weeks_mark(office, stray):
    office.grade(download("canvas", 2, GRAM))
    office.grade(download("canvas", 3, REACH))
    before = office.totals()
    said = office.grade(download("canvas", 4, REACH, ana=stray))
    assert "ana_101 keeps their earlier work" in said and office.totals() == before


def test_earlier_weeks_in_a_zipped_kit_are_only_noted(office):
    office.grade(download("folders", 2, GRAM))
    kit = zipped({f"{GRAM}.ipynb": work(1), f"{REACH}.ipynb": work(1, REACH)})
    office.grade({"ana/kit.zip": kit, "bo/x.ipynb": work(1, REACH), "cy/x.ipynb": work(1, REACH)})
    assert (office.totals()["ana", "02"], office.totals()["ana", "03"]) == ("10", "20")
    assert "wrong assignment" in office.store.result("ana", REACH).origin.notes[0]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_late_resubmission_by_itself_counts(office, layout):
    office.grade(download(layout, 2, GRAM))
    office.grade(download(layout, 3, REACH))
    said = office.grade({LAYOUTS[layout][1].format("ana", 101, 4): work(1)})
    assert f"{GRAM}  {EXERCISE}: 10 -> 20" in said


def test_a_folder_of_several_assignments_is_graded_whole_each_time(office):
    files = {f"{student}/a.ipynb": work(0.5, REACH) for student in CLASS}
    for share in (0.5, 1):
        assert "wrong" not in office.grade(
            files | {"ana/b.ipynb": work(share), "di/c.ipynb": work(share, MAPS)}
        )
    assert (office.totals()["ana", "02"], office.totals()["di", "01"]) == ("20", "20")


@pytest.mark.parametrize("folders", [("2/", "3/"), ("", "")], ids=["apart", "merged"])
def test_two_weeks_downloads_in_one_folder(office, folders):
    week_2 = {folders[0] + name: data for name, data in download("canvas", 2, GRAM).items()}
    week_2 |= {
        f"{folders[0]}{name}_{n}_{n}_hw.ipynb": work(1) for n, name in [(7, "di"), (8, "ed")]
    }
    for share in (0.5, 1):
        names = ("ana_101_3101", "bo_102_3102")
        office.grade(
            week_2 | {f"{folders[1]}{name}_hw.ipynb": work(share, REACH) for name in names}
        )
        assert office.totals()["ana_101", "03"] == f"{20 * share:g}"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_stray_in_a_class_of_two(office, layout):
    office.grade(dict(list(download(layout, 2, GRAM).items())[:2]))
    for week in (3, 3, 4):
        office.grade(dict(list(download(layout, week, REACH, ana=work(1)).items())[:2]))
        assert office.totals()[LAYOUTS[layout][0].format("ana", 101), "02"] == "10"


def test_a_stray_with_no_mark_at_stake_is_graded_and_named(office):
    said = office.grade(download("flat", 3, REACH, ana=work(1)))
    assert f"Graded for {GRAM}, unlike most of this download: the work of ana" in said


def test_work_in_its_assignments_folder_is_never_a_stray(office):
    office.grade({f"{student}/{GRAM}/x.ipynb": work(0.5) for student in CLASS})
    files = {f"{student}/{REACH}/x.ipynb": work(0.5, REACH) for student in ("bo", "cy")}
    files[f"ana/{GRAM}/x.ipynb"] = work(1)
    assert f"it is for {GRAM}: the work of ana" in office.grade(files, "--assignment", "03")
    assert office.totals()["ana", "02"] == "10" and ("ana", "03") not in office.totals()
    office.grade(files)
    assert office.totals()["ana", "02"] == "20"


@pytest.mark.parametrize("layout", ["canvas", "blackboard"])
def test_an_older_download_does_not_replace_a_later_attempt(office, layout):
    ana = LAYOUTS[layout][0].format("ana", 101)
    office.grade(download(layout, 5, GRAM, ana=work(1)))
    older = download(layout, 2, GRAM)
    assert "later attempt still counts" in office.grade(older, "--force")
    assert office.totals()[ana, "02"] == "20"
    office.settings(f'[assignments.02]\nchoose = {{ {ana} = "hw.ipynb" }}')
    office.grade(older)
    assert office.totals()[ana, "02"] == "10"


def test_going_back_to_the_first_attempt_is_the_latest_attempt(office):
    days = {f"HW_ana_attempt_2026-03-0{n}-10-00-00_a.ipynb": work(n % 2) for n in (1, 2, 3)}
    office.grade(dict(list(days.items())[:2]))
    office.grade(days)
    assert office.totals() == {("ana", "02"): "20"}


def test_a_canvas_student_is_followed_by_id(office):
    office.grade({"anasmith_101_1_hw.ipynb": work(0.5)})
    give(office.store, "anasmith_101", EXERCISE, 15, assignment=GRAM)
    office.grade({"anajones_101_1_hw.ipynb": work(0.5)})
    office.grade({"anajones_101_2_hw.ipynb": work(1, REACH)})
    assert office.term() == {"anasmith_101": ["15", "20", "87.5"]}
    assert "Ana,101,A,15" in office.export("canvas", BOOK, "--assignment", "02")[1]


def test_format_1_results_are_followed_and_their_doubles_joined(office):
    shutil.copytree(RELEASED / "results", office.out)
    office.run("mark", office.out)
    marks = {(m.student, m.exercise): m.score for m in office.store.human_marks()}
    assert any(student == "studenta_101" for student, _ in marks)
    # As that version stored a second attempt under a new name.
    text = (office.out / "data/results" / f"studenta_101.{REACH}.json").read_text("utf-8")
    text = text.replace("studenta", "renamed").replace("_9001_", "_9100_")
    office.write({f"out/data/results/renamed_101.{REACH}.json": text})

    said = office.grade({"other_102_8000_hw.ipynb": work(0, REACH)})
    assert "later attempt still counts for studentb_102" in said
    students = [grade.origin.student.id for grade in grades(office.store)]
    assert students == ["renamed_101", "studentb_102", "studentc_103", "studentd_104"]
    now = {(m.student, m.exercise): m.score for m in office.store.human_marks()}
    assert {key: score for key, score in now.items() if score is not None} == {
        (student.replace("studenta", "renamed"), exercise): score
        for (student, exercise), score in marks.items()
        if score is not None
    }


def test_anonymous_work_and_its_marks_pass_to_the_name(office):
    office.grade({"anon_aB3x9_11_hw.ipynb": work(0.5), "anon_cD4y8_12_hw.ipynb": work(1)})
    give(office.store, "anon_aB3x9", EXERCISE, 15, assignment=GRAM)
    said, upload = office.export("canvas", BOOK)
    assert ",A," not in upload and "anon_aB3x9: 15" in said and "handed in nothing" not in said
    office.grade({"ana_101_11_hw.ipynb": work(0.5), "bo_102_12_hw.ipynb": work(1)})
    assert office.totals() == {("ana_101", "02"): "15", ("bo_102", "02"): "20"}


def test_forget_takes_a_student_out_until_they_are_graded_again(office):
    office.write({"roster.csv": "id,name\n101,Ana Li\n102,Bo Li\n103,Bo Li\n"})
    office.settings('roster = "roster.csv"\n[assignments.03]\nrequired = true')
    office.grade(download("canvas", 2, GRAM))
    office.grade(download("canvas", 3, REACH))
    give(office.store, "ana_101", EXERCISE, 15, assignment=GRAM)
    for who, message in [("Bo Li", "could be"), ("di", "no student")]:
        with pytest.raises(UserError, match=message):
            office.run("forget", office.out, who)

    office.run("forget", office.out, "bo_102", "--assignment", "03")
    office.run("forget", office.out, "ana li")
    office.grade({"cy_103_3103_hw.ipynb": work(0.5, REACH)})
    assert office.term() == {"bo_102": ["10", "0", "25"], "cy_103": ["10", "10", "50"]}
    assert not [path for path in office.out.rglob("*.html") if "ana_101" in str(path)]

    assert "Back after" in office.grade(download("canvas", 2, GRAM))
    assert office.term()["ana_101"] == ["15", "0", "37.5"]


SETTINGS = 'seed = "secret"\nlate_penalty_per_day = 0.1\n[assignments.02]\ndays_late = { ana = 1 }'


@pytest.mark.parametrize("is_gone", [False, True])
def test_grading_without_config_keeps_the_settings(office, is_gone):
    office.write({"mine.toml": SETTINGS})
    office.grade({"ana.ipynb": work(1)}, "--config", "mine.toml")
    if is_gone:
        (office.folder / "mine.toml").unlink()
    said = office.grade({"ana.ipynb": work(1)})
    assert ("stored settings stay" if is_gone else "as in the latest run") in said
    assert "1 unchanged" in said and office.totals() == {("ana", "02"): "18"}


def test_each_changed_setting_is_named_but_the_seed_is_not_shown(office):
    office.write({"course.toml": SETTINGS})
    office.grade({"ana.ipynb": work(1)})
    office.write({"course.toml": 'seed = "other"\n[assignments.02]\nweight = 2'})
    said = office.grade({"ana.ipynb": work(1)})
    for words in (
        "grading: seed;",
        "per_day was 0.1, is 0",
        "days_late.ana was 1, is none",
        "weight was 1",
    ):
        assert words in said
    assert "late penalty: -2 -> none" in said and "secret" not in said


def test_an_earlier_weeks_table_stays_when_it_vanishes(office):
    office.write({"course.toml": SETTINGS})
    office.grade({"ana.ipynb": work(1)})
    office.write({"course.toml": SETTINGS.partition("[")[0]})
    assert f"no table for {GRAM}" in office.grade({"ana.ipynb": work(1, REACH)})
    assert office.totals()["ana", "02"] == "18"
    office.write({"course.toml": SETTINGS.partition("days")[0]})
    office.grade({"ana.ipynb": work(1, REACH)})
    assert office.totals()["ana", "02"] == "20"


def test_a_class_on_the_public_seed_gets_a_warning(office):
    assert "seed 0" not in office.grade({"ana.ipynb": work(1)})
    assert "seed 0" in office.grade(download("flat", 2, GRAM))
    office.settings("")
    assert "seed 0" not in office.grade(download("flat", 2, GRAM))
