from lab.core.user_code import UserCode


def test_two_files_each_get_the_helper_module_beside_them(tmp_path):
    loaded = {}
    for owner in ("ann", "bo"):
        (folder := tmp_path / owner).mkdir()
        (folder / "helpers.py").write_text(f"OWNER = {owner!r}")
        (folder / "mine.py").write_text("import helpers\ndef whose(): return helpers.OWNER")
        loaded[owner] = UserCode.read("mine.py:whose", folder).load()
    assert [whose() for whose in loaded.values()] == ["ann", "bo"]
