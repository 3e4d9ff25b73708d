"""Check my table: the players turn the middle cards and play two each, and are told what to change."""

import math
from base64 import b64encode
from collections.abc import Callable, Iterable
from typing import Literal

import cv2

from referee.cards import Seat
from referee.deal.inputs import Correction, Input, Landing, Origin
from speedref.protocol.messages import CheckReport, RemarkLine
from speedref.refereeing.networks import card_networks
from speedref.table.input_source import InputSource
from vision.cameras.aiming import LOOK_S, SURE_LOOKS, Aim
from vision.cameras.view_check import Remark, view_remarks
from vision.detect.crops import upright
from vision.detect.photo import read_photo
from vision.frame import Frame
from vision.geometry import Image, Quad, overlap
from vision.tracking.tracker import Tracker

PLAYS_EACH = 2
"""Enough to see each player's arm, even if one card is missed."""
SETTLING_S = (SURE_LOOKS + 1) * LOOK_S
"""After the last card, for the hands to leave and the aiming advice to be sure."""
LONGEST_S = 180.0
"""A check that nobody ends must not keep the table from refereeing."""
MOST_SHOWN = 8
"""Pictures of unread cards that fit the page."""
TOP_CARD_OVERLAP = 0.5
"""Outlines that overlap by more than this share are of one card."""
_EDGES = {Seat.SOUTH: "bottom", Seat.NORTH: "top", Seat.WEST: "left", Seat.EAST: "right"}


class TableCheck:
    """One run of the check. It is shown the frames in the referee's place, and posts its progress as that changes."""

    def __init__(self, source: InputSource, tracker: Tracker, post: Callable[[CheckReport], None]) -> None:
        self._source = source
        self._tracker = tracker
        self._post = post
        self._aim = Aim()
        self._landings: dict[int, Landing] = {}
        self._pictures: dict[int, Image] = {}
        self._frame: Frame | None = None
        self._frames = 0
        self._began = math.inf
        self._ends = math.inf
        self._posted = self._progress()
        post(self._posted)

    @property
    def due(self) -> bool:
        """Whether it has seen enough, or has waited long enough."""
        return self._frame is not None and self._frame.t >= min(self._ends, self._began + LONGEST_S)

    def see(self, frame: Frame, inputs: Iterable[Input]) -> None:
        """Takes a frame, and what the tracker made of it."""
        self._frame = frame
        self._frames = self._frames + 1
        self._began = min(self._began, frame.t)
        for item in inputs:
            if isinstance(item, Correction):
                self._landings.pop(item.of, None)
            if isinstance(card := item.to if isinstance(item, Correction) else item, Landing):
                self._landings[card.id] = card
        self._aim.watch(frame, self._tops(), self._tracker.card_px, self._tracker.outlook)
        for pile in self._tracker.piles:
            if pile.landing and pile.outline is not None and pile.landing.card is None and self._tracker.still:
                self._pictures[pile.landing.id] = upright(frame.image, pile.outline)[0]
        plays = sum(card.seat is not None or card.origin is not Origin.SPARE for card in self._landings.values())
        if plays >= PLAYS_EACH * len(self._tracker.seats):
            self._ends = min(self._ends, frame.t + SETTLING_S)
        if (progress := self._progress()) != self._posted:
            self._posted = progress
            self._post(progress)

    def _progress(self) -> CheckReport:
        piles = self._tracker.piles
        step: Literal["lay", "turn", "play"] = "lay" if not piles else "play" if self._tops() else "turn"
        return CheckReport(step=step, plays=self._plays(), remarks=[], unread=[])

    def result(self) -> CheckReport:
        """The final report. It also reads whatever else lies face up, which takes a moment."""
        if (frame := self._frame) is None or self._frames < 2:
            blind = RemarkLine(subject="Camera", fine=False, text="No picture came. Connect it, and check again.")
            return CheckReport(step="done", plays=self._plays(), remarks=[blind], unread=[])
        tops = self._tops()
        seen = read_photo(frame.image, *card_networks(), self._source.lettering)
        others = [one for one in seen if not any(overlap(one.corners, top) > TOP_CARD_OVERLAP for top in tops)]
        unread = [self._pictures[id] for id, card in self._landings.items() if not card.card and id in self._pictures]
        unread += [upright(frame.image, one.corners)[0] for one in others if one.card is None]
        fps = (self._frames - 1) / (frame.t - self._began)
        mirrored = self._source.networks.reader.mirrored or any(one.mirrored for one in seen)
        cards = tops or [one.corners for one in others]
        view = view_remarks(self._aim, cards, unread=len(unread), fps=fps, mirrored=mirrored)
        lines = [RemarkLine(**vars(remark)) for remark in (*view, self._arms())]
        return CheckReport(step="done", plays=self._plays(), remarks=lines, unread=[*map(_uri, unread[:MOST_SHOWN])])

    def _tops(self) -> list[Quad]:
        """The outlines of the piles' top cards."""
        return [pile.outline for pile in self._tracker.piles if pile.outline is not None]

    def _plays(self) -> dict[Seat, int]:
        """How many cards each seat has been seen to play."""
        return {seat: sum(card.seat is seat for card in self._landings.values()) for seat in self._tracker.seats}

    def _arms(self) -> Remark:
        """The remark on whether every player's cards can be told apart."""
        if not self._tracker.piles:
            return Remark("Piles", False, "No piles were found. Get all of the middle cards into the picture.")
        if unseen := [_EDGES[seat] for seat, plays in self._plays().items() if not plays]:
            advice = "Leave two cards' lengths of table in view on that side, and reach in from there."
            return Remark("Arms", False, f"No card was seen to come from the {' or the '.join(unseen)}. {advice}")
        return Remark("Arms", True, "Every player's arm was seen, so it can tell whose card is whose.")


def _uri(picture: Image) -> str:
    """The picture as a data URI."""
    return f"data:image/jpeg;base64,{b64encode(cv2.imencode('.jpg', picture)[1].tobytes()).decode()}"
