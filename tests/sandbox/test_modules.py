"""Which modules a worker may start with."""

from grader.course.libraries import chosen_by_the_course
from grader.sandbox.modules import preloadable, weight


def test_a_name_that_a_student_chose_is_never_loaded_ahead():
    imported = ["sklearn.ensemble.RandomForestClassifier", "sklearn.mine", "antigravity", "seaborn"]
    loaded = preloadable(imported)
    assert {"sklearn.ensemble", "matplotlib.pyplot"} <= set(loaded)
    assert not {"sklearn.mine", "antigravity", "seaborn"} & set(loaded)


def test_a_course_chooses_any_library_but_not_its_own_files_or_the_reference():
    imported = ["nltk.corpus.*", "helpers.load", "shared.data", "kernelsvm_ref.svm", "grader.check"]
    chosen = chosen_by_the_course(imported, ["helpers.py", "shared/data.py"])
    assert chosen == ["nltk", "nltk.corpus"]


def test_a_library_weighs_as_much_as_those_that_it_imports():
    assert [weight([name]) for name in ("csv", "scipy.spatial.distance", "seaborn")] == [0, 1, 2]
