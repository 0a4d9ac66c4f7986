import json

import pytest
from homes import key, write

from session_delete import delete_session, delete_sessions

WORDS = "The spare key is under the third flowerpot from the gate."


def say(home, name):
    with home.transcript_of(name).open("a") as transcript:
        transcript.write(json.dumps({"type": "message", "message": {"role": "user", "content": WORDS}}) + "\n")


def found(result):
    return [place["path"] for place in result["kept"] if place["why"] == "found"]


def test_a_copy_in_an_unknown_place_is_listed_and_only_the_other_conversation_is_erased(home):
    say(home, "a")
    copy = home.root / "plugins" / "heard.txt"
    write(copy, WORDS)

    reply = delete_sessions("openclaw", [key("a"), key("b")], **home.options)

    assert [(it["ok"], it["erased"], found(it)) for it in reply["results"]] == [
        (True, False, [str(copy)]),
        (True, True, []),
    ]
    assert reply["searched"]["files"] > 0 and reply["searched"]["bytes"] >= len(WORDS)
    assert (home.listed(), copy.read_text()) == ([], WORDS)


def test_verify_all_searches_the_survivors(home):
    say(home, "a")
    say(home, "b")
    [result] = delete_session("openclaw", key("a"), **home.options, verify="all")["results"]
    assert (result["erased"], found(result)) == (False, [str(home.transcript_of("b"))])
    assert (home.holds("a"), home.holds("b")) == (False, True)


@pytest.mark.parametrize("verify", ["unclaimed", "off"])
@pytest.mark.parametrize("copied", ["never", "before", "meanwhile"])
def test_with_rpc_erased_is_what_is_true_at_the_end(home, verify, copied):
    say(home, "a")
    home.start_gateway()
    copy = home.root / "plugins" / "heard.txt"
    if copied == "before":
        write(copy, WORDS)

    def rpc(method, params):
        home.delete_as_gateway("a")
        # The first reply warned that it runs.
        home.stop_gateway()
        if copied == "meanwhile":
            write(copy, WORDS)

    reply = delete_session("openclaw", key("a"), **home.options, verify=verify, rpc=rpc)

    [result] = reply["results"]
    searches = verify != "off"
    assert (result["ok"], result["erased"]) == (True, searches and copied == "never")
    assert found(result) == ([str(copy)] if searches and copied != "never" else [])
    assert (reply["searched"]["files"] > 0, home.holds("a")) == (searches, False)
