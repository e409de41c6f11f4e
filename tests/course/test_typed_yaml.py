import pytest

from autograder.course.settings import Settings
from autograder.course.typed_yaml import YamlFile


@pytest.mark.parametrize(
    ("typed", "meant"), [("", None), ("~", None), ("null", None), ("'~'", "~")]
)
def test_yamls_words_for_nothing_leave_a_key_out(tmp_path, typed, meant):
    (path := tmp_path / "course.yaml").write_text(f"title: A\nseed: b\ndrop_folder: {typed}\n")
    assert YamlFile(path, Settings).value.drop_folder == meant
