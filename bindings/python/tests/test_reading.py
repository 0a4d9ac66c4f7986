import json
from datetime import UTC, datetime, timedelta, timezone

from homes import key, read_tree, write

from session_delete import delete_session, export_session, list_sessions, show_session, usage


def test_show_export_and_usage_read_a_home_and_change_nothing(home):
    lines = [{"message": {"role": "user", "content": text}} for text in ["one", "two"]]
    write(home.transcript_of("a"), "".join(json.dumps(line) + "\n" for line in lines))
    before = read_tree(home.folder)

    shown = show_session("openclaw", key("a"), **home.options, last=1)
    exported = export_session("openclaw", key("a"), **home.options, format="json")

    assert shown["messages"] == [{"role": "user", "text": "two"}]
    assert [message["text"] for message in json.loads(exported["text"])["messages"]] == ["one", "two"]
    assert usage("openclaw", **home.options)["bytes"] == sum(map(len, before.values()))
    assert read_tree(home.folder) == before


def test_a_time_may_be_a_datetime(make_home):
    used = datetime(2026, 1, 1, tzinfo=UTC)
    home = make_home({"a": {"updatedAt": 1767225600000}})
    earlier = used - timedelta(milliseconds=1)

    for zone in [UTC, timezone(timedelta(hours=9)), None]:
        for time, count in [(used, 1), (earlier, 0)]:
            since = time.astimezone(zone).replace(tzinfo=zone)
            assert len(list_sessions("openclaw", **home.options, idle_since=since)["sessions"]) == count

    assert delete_session("openclaw", key("a"), **home.options, if_idle_since=earlier)["reason"] == "changed"
    assert delete_session("openclaw", key("a"), **home.options, if_idle_since=used)["ok"]
    assert not home.holds("a")
