"""Serve a `ConfinedRunner`: load one notebook, then make the calls that it asks for."""

import os
from typing import Any

import numpy as np

from grader.sandbox import calls
from grader.sandbox.inside.channel import Channel
from grader.sandbox.inside.file_paths import redirection
from grader.sandbox.inside.namespace import Namespace
from grader.sandbox.inside.state import Snapshot
from grader.sandbox.probes import THE_VALUE_ITSELF, Probe, Request

Message = dict[str, Any]
_PLAIN_TYPES = {bool, int, float, str, np.bool_, np.int64, np.float64}


def serve(channel: Channel) -> None:
    """Answer the grader's messages until it closes the connection."""
    if channel.can_fork:
        _serve_by_forking(channel)
    else:
        _serve_in_place(channel)


def _serve_by_forking(channel: Channel) -> None:
    """Give each request that runs code its own fork of the loaded notebook."""
    namespace = Namespace()
    _load(channel, namespace, next(channel.requests))
    for message in channel.requests:
        request = _request_in(message)  # A course's judge is imported here, and not in each fork.
        if request and not message["more"] and _only_reads(request, namespace):
            _make_calls(channel, namespace, request, more=False)
            channel.reply({"reusable": True})
        elif child := os.fork():
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            channel.adopt()
            channel.reply({"exit": code, "reusable": code == 0})
        else:
            try:
                channel.adopt()
                _make_calls(channel, namespace, request, message["more"])
            finally:
                os._exit(0)


def _only_reads(request: Request, namespace: Namespace) -> bool:
    """Say whether a request just fetches a number, a text or an array, and so runs no code."""
    if request.use != THE_VALUE_ITSELF or type(request.probe).probe is not Probe.probe:
        return False
    value = calls.answer_in(namespace.names, request.name)
    return type(value) in _PLAIN_TYPES or type(value) is np.ndarray and not value.dtype.hasobject


def _serve_in_place(channel: Channel) -> None:
    """Run each request in the loaded notebook itself, and say whether that changed anything.

    With stand-ins, the notebook may be loaded anew if it has left no trace outside it.
    """
    scratch = os.getcwd()
    for message in channel.requests:
        if "steps" in message:
            namespace = Namespace()
            before = Snapshot({}, []) if message["stand_ins"] else None
            _load(channel, namespace, message)
            left_no_trace = bool(before and before.still_holds())
            loaded = Snapshot(namespace.names, message["answers"])
        else:
            _make_calls(channel, namespace, _request_in(message), message["more"])
            reloadable = left_no_trace and not os.listdir(scratch)
            channel.reply({"reusable": loaded.still_holds(), "reloadable": reloadable})


def _load(channel: Channel, namespace: Namespace, message: Message) -> None:
    """Run the notebook's statements, with a reply after each and one at the end."""
    redirection().note_provided_files()
    with calls.seeded():
        namespace.stand_in(message["master_steps"], message["stand_ins"])
    with calls.seeded():
        for step in message["steps"]:
            channel.reply(namespace.run(step))
        if message["finish"]:
            namespace.finish()
    channel.reply({"error": ""})


def _request_in(message: Message) -> Request | None:
    return Request.from_json(message["request"]) if message["request"] else None


def _make_calls(
    channel: Channel, namespace: Namespace, request: Request | None, more: bool
) -> None:
    """Make one request's calls, and those of the next for as long as `more` is set."""
    while request:
        for encoded_call in request.calls:
            channel.reply(calls.call(namespace.names, request, encoded_call))
        if not more:
            return
        message = next(channel.requests)
        request, more = _request_in(message), message["more"]
