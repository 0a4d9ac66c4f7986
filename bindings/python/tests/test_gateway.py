import threading

import pytest
from homes import key, read_tree

from session_delete import delete_session, delete_sessions


def assert_finished(home, reply):
    assert reply["ok"], reply
    assert (home.listed(), home.holds("a"), home.holds("b")) == (["b"], False, True)
    assert not (home.root / ".session-delete").exists()


def test_the_gateway_deletes_first_and_the_library_removes_what_it_leaves(home):
    home.start_gateway()
    calls = []

    def rpc(method, params):
        calls.append((method, params["key"], home.holds("a")))
        home.delete_as_gateway("a")

    assert_finished(home, delete_session("openclaw", key("a"), **home.options, rpc=rpc))
    assert calls == [("sessions.delete", key("a"), True)]


@pytest.mark.parametrize("fault", ["raises", "hangs"])
def test_a_failing_rpc_stops_neither_the_other_calls_nor_the_finish(make_home, fault):
    home = make_home({"a": {}, "b": {}, "c": {}})
    home.start_gateway()
    called = threading.Semaphore(0)
    test_ended = threading.Event()

    def rpc(method, params):
        called.release()
        if fault == "hangs":
            test_ended.wait()
        raise ConnectionError

    reply = delete_sessions("openclaw", [key("a"), key("c")], **home.options, rpc=rpc, rpc_timeout=0.05)
    test_ended.set()

    assert_finished(home, reply)
    assert called.acquire(timeout=60) and called.acquire(timeout=60)


def test_a_conversation_in_mid_run_goes_only_with_stop_active(home):
    home.start_gateway()
    lock = home.lock(home.transcript_of("a"))
    options = {**home.options, "rpc": lambda method, params: lock.unlink()}

    assert delete_session("openclaw", key("a"), **options)["reason"] == "active"
    assert_finished(home, delete_session("openclaw", key("a"), **options, stop_active=True))


def test_rpc_is_not_called_without_a_gateway_or_in_a_dry_run(home):
    calls = []
    options = {**home.options, "rpc": lambda method, params: calls.append(method)}
    assert_finished(home, delete_session("openclaw", key("a"), **options))

    home.start_gateway()
    before = read_tree(home.folder)
    assert delete_session("openclaw", key("b"), **options, dry_run=True)["ok"]
    assert (calls, read_tree(home.folder)) == ([], before)


def test_the_after_calls_are_made_once_the_conversation_is_gone(make_home):
    home = make_home({"a": {"deliveryContext": {"channel": "telegram", "to": "telegram:42"}}, "b": {}})
    home.index.with_name("sessions.json.telegram-messages.json").write_text('{"key": "default:42:1", "node": {}}\n')
    home.start_gateway()
    calls = []

    def rpc(method, params):
        calls.append((method, home.holds("a")))

    assert_finished(home, delete_session("openclaw", key("a"), **home.options, rpc=rpc))
    assert calls == [("sessions.delete", True), ("chat.send", False), ("agent.wait", False)]
