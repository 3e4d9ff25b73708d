"""Calls and readings as the JSON Lines that scripts rely on."""

import json
from collections.abc import Sequence

from referee.deal.calls import Call, Event
from vision.detect.photo import SeenCard

_FIELDS = {
    Event.FLIP: ("pile", "card"),
    Event.PLAY: ("pile", "seat", "card", "on", "ruling"),
    Event.TAKEBACK: ("pile", "card"),
    Event.SLAP: ("seat",),
    Event.WIN: ("seat", "left"),
    Event.MATCH: ("seat", "score"),
}


def call_line(call: Call) -> str:
    finding = call.finding
    line: dict[str, object] = {"id": call.id, "deal": call.deal, "event": finding.event}
    line |= {"t": round(finding.t, 3), "decided": round(call.decided, 3)}
    line |= {name: getattr(finding, name) for name in _FIELDS.get(finding.event, ())}
    optional = {"reason": finding.reason, "replaces": call.replaces, "buzz": call.buzz or None}
    return json.dumps(line | {name: value for name, value in optional.items() if value is not None}, default=str)


def photo_line(image: str, cards: Sequence[SeenCard], error: str | None = None) -> str:
    listed = [
        {"card": seen.card, "confidence": round(seen.confidence, 3), "corners": seen.corners.round(1).tolist()}
        for seen in cards
    ]
    optional = {"mirrored": any(seen.mirrored for seen in cards), "error": error}
    return json.dumps({"image": image, "cards": listed} | {k: v for k, v in optional.items() if v}, default=str)
