from homes import key
from released_caller import use_library


def test_a_program_written_for_0_1_0_deletes(make_home):
    entries = {"a": {}, "subagent:child": {"spawnedBy": key("a")}, "b": {}, "c": {}, "kept": {}}
    home = make_home(entries)
    use_library(home.root, home.temp_dir, home.start_gateway)
    assert home.listed() == ["kept"]
    assert [name for name in entries if home.holds(name)] == ["kept"]
