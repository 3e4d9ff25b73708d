"""Calls as the JSON Lines that scripts rely on."""

import json

from referee.deal.calls import Call, Event

_FIELDS = {
    Event.FLIP: ("pile", "card"),
    Event.PLAY: ("pile", "seat", "card", "on", "ruling"),
    Event.TAKEBACK: ("pile", "card"),
    Event.SLAP: ("seat",),
    Event.QUESTION: ("seat",),
    Event.WIN: ("seat", "left"),
    Event.MATCH: ("seat", "score"),
}
"""The fields that each event has, besides those of every call."""


def call_line(call: Call) -> str:
    """Returns a call as one line of JSON, with its event's fields and the optional ones that say something."""
    fields = vars(call.rounded())
    names = ["id", "deal", "event", "t", "decided", *_FIELDS.get(call.event, ())]
    names += [name for name in ("reason", "replaces", "buzz") if fields[name]]
    if call.seat_probability is not None:
        names.append("seat_probability")
    return json.dumps({name: fields[name] for name in names}, default=str)
