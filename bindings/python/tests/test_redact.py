from homes import key, read_tree

from session_delete import find, redact


def test_redact_takes_a_text_several_or_a_pattern_and_keeps_the_conversations(make_home):
    home = make_home({"a": {}, "b": {}, "c": {}})
    before = read_tree(home.folder)
    assert redact("openclaw", "text of a", **home.options, dry_run=True)["edited"][0]["session"] == key("a")
    assert redact("openclaw", **home.options, secrets=True)["edited"] == []
    assert redact("openclaw", **home.options)["reason"] == "invalid-request"
    assert read_tree(home.folder) == before

    assert redact("openclaw", ["text of a", "never said"], **home.options)["ok"]
    assert redact("openclaw", pattern="text of [b]", **home.options)["ok"]

    assert [home.holds(name) for name in "abc"] == [False, False, True]
    assert home.listed() == ["a", "b", "c"]
    assert find("openclaw", "TEXT OF", ignore_case=True, **home.options)["matches"][0]["session"] == key("c")
