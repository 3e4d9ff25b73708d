"""Draws the players' names, their counts and the calls on a picture, for Save this deal and `judge --annotate`."""

from collections.abc import Mapping, Sequence

import cv2

from referee.cards import RANK_NAMES, Card, Seat
from referee.deal.calls import Call, Event, Reason, Ruling
from vision.geometry import Colour, Image, Point, point
from vision.media.labels import DARK, WHITE, Part, draw_label, drawable, shortened
from vision.places import PilePlaces

LINES_IN_PICTURE = 16
"""A line of text is this many times lower than the picture's shorter side, so that a phone shows it at about 17 px."""
MARGIN = 0.25
"""From the picture's edge to a label, in lines."""
LINE_PITCH = 1.1
"""From one caption to the next, in lines."""
PLATE_HEIGHT = 1.25
"""The height of a seat's name and count, in lines."""
BANNER_HEIGHT = 2.2
"""The height of the result, in lines."""
BANNER_AT = (0.5, 0.2)
"""The middle of the result, as shares of the picture: clear of the piles."""
LONGEST_NAME = 4.6
"""The width of a name's label, in its own heights. A longer name is cut, so that it leaves room for the captions."""
CAPTIONS = 2
"""How many of the latest calls are written out: both cards of a race."""
CAPTION_S = 2.5
"""How long a call is written out for, unless later ones push it off."""
RING_S = 0.6
"""How long a pile is ringed, in its player's colour, after a good card."""
REJECTED_RING_S = 2.0
"""How long it is ringed after any other card."""
RING_RADIUS = 0.72
"""In card lengths: just outside a card's corners."""
RING_WIDTH = 0.035
"""In card lengths."""

# Colours, in OpenCV's order of blue, green and red. The seats' are those of the pages.
SEAT_COLOURS: dict[Seat | None, Colour] = {
    Seat.SOUTH: (192, 105, 11),
    Seat.NORTH: (10, 80, 184),
    Seat.WEST: (184, 63, 138),
    Seat.EAST: (124, 120, 8),
    None: (100, 96, 94),
}
RULING_COLOURS = {
    Ruling.LEGAL: (60, 150, 30),
    Ruling.ILLEGAL: (40, 30, 215),
    Ruling.TOO_LATE: (0, 190, 255),
    Ruling.UNSURE: (160, 90, 130),
}
_RED_INK = (40, 20, 200)
_SUITS = {"C": ("♣", DARK), "D": ("♦", _RED_INK), "H": ("♥", _RED_INK), "S": ("♠", DARK)}
_RULINGS: dict[Ruling | None, Part] = {
    Ruling.ILLEGAL: Part("Foul", RULING_COLOURS[Ruling.ILLEGAL]),
    Ruling.TOO_LATE: Part("Too late", RULING_COLOURS[Ruling.TOO_LATE], DARK),
    Ruling.UNSURE: Part("Unsure", RULING_COLOURS[Ruling.UNSURE]),
}
_PLATE_PLACES = {Seat.SOUTH: (0, 1), Seat.NORTH: (0, 0), Seat.WEST: (0, 0.5), Seat.EAST: (1, 0.5)}
"""Where each seat's name goes, as shares of the picture. North and south are to one side, clear of their arms."""


class Overlay:
    """Draws a deal as it stands at one moment. A seat with no name that the font can draw is called by its side.

    The `computer` gets no rings, since its cards are projected beside the piles.
    """

    def __init__(self, names: Mapping[Seat, str | None], computer: Seat | None = None) -> None:
        self._computer = computer
        self._names: dict[Seat | None, str] = {seat: _shown(names.get(seat), seat) for seat in Seat}
        self._names[None] = "Somebody"
        if computer:
            self._names[computer] = "Computer"

    def draw(
        self, image: Image, t: float, calls: Sequence[Call], counts: Mapping[Seat, int], piles: PilePlaces | None
    ) -> None:
        """Draws on the image. `calls` are the deal's that stand and have happened by then, in that order."""
        picture = point(*image.shape[1::-1])
        line = min(picture) / LINES_IN_PICTURE
        inset = MARGIN * line

        def place(shares: tuple[float, float]) -> Point:
            return point(*(inset + (picture - 2 * inset) * shares))

        self._ring_piles(image, t, calls, piles)
        for seat, count in counts.items():
            plate = self._who(seat), Part(str(count), WHITE, DARK)
            draw_label(image, plate, place(_PLATE_PLACES[seat]), PLATE_HEIGHT * line, _PLATE_PLACES[seat])
        captions = [caption for call in calls if t - call.t < CAPTION_S and (caption := self._caption(call))]
        above_plate = PLATE_HEIGHT + MARGIN if picture[0] < picture[1] else 0
        for row, caption in enumerate(reversed(captions[-CAPTIONS:])):
            draw_label(image, caption, place((1, 1)) - (0, line * (above_plate + LINE_PITCH * row)), line, (1, 1))
        if result := self._result(calls):
            draw_label(image, result, picture * BANNER_AT, BANNER_HEIGHT * line)

    def _ring_piles(self, image: Image, t: float, calls: Sequence[Call], piles: PilePlaces | None) -> None:
        """Rings each pile whose latest card has just landed, in the colour of its player or of its ruling."""
        latest = {call.pile: call for call in calls if call.event is Event.PLAY}
        for call in latest.values():
            if call.seat and call.seat is self._computer:
                continue
            if call.ruling and call.ruling is not Ruling.LEGAL:
                if t - call.t < REJECTED_RING_S:
                    ring_pile(image, piles, call.pile, RULING_COLOURS[call.ruling])
            elif t - call.t < RING_S:
                ring_pile(image, piles, call.pile, SEAT_COLOURS[call.seat])

    def _who(self, seat: Seat | None) -> Part:
        """Returns a name as a part of its own, so that one written from the right reorders nothing beside it."""
        return Part(self._names[seat], SEAT_COLOURS[seat])

    def _caption(self, call: Call) -> tuple[Part, ...]:
        """Returns a call in a few words, or nothing for one that needs none."""
        match call.event:
            case Event.PLAY if call.ruling in _RULINGS:
                return self._who(call.seat), _card(call.card), _RULINGS[call.ruling]
            case Event.PLAY if call.on:
                return self._who(call.seat), _card(call.card), Part("on"), _card(call.on)
            case Event.PLAY:
                return self._who(call.seat), _card(call.card)
            case Event.FLIP:
                return Part("Flip"), _card(call.card)
            case Event.TAKEBACK:
                return _card(call.card), Part("is taken back")
            case Event.SLAP:
                return self._who(call.seat), Part("slaps too soon" if call.reason is Reason.FALSE_CALL else "slaps")
            case Event.STALL:
                return (Part("Nobody can play"),)
            case Event.RESHUFFLE:
                return (Part("Reshuffle"),)
        return ()

    def _result(self, calls: Sequence[Call]) -> tuple[Part, ...]:
        """Returns who has won, or nothing while the deal goes on."""
        for call in calls:
            if call.event is Event.WIN:
                return (self._who(call.seat), Part("wins", WHITE, DARK)) if call.seat else (Part("Who won?"),)
        return ()


def _shown(name: str | None, seat: Seat) -> str:
    """Returns a name as it is drawn. One that would lose a letter is not drawn at all, since it could be another's."""
    name = name or ""
    text = drawable(name)
    has_its_letters = sum(map(str.isalnum, text)) == sum(map(str.isalnum, name))
    return shortened(text, LONGEST_NAME) if text and has_its_letters else seat.capitalize()


def _card(card: Card | None) -> Part:
    if card is None or not card.rank:
        return Part("Joker" if card else "?", WHITE, DARK)
    sign, ink = _SUITS[card.suit]
    return Part(RANK_NAMES[card.rank - 1] + sign, WHITE, ink)


def ring_pile(image: Image, piles: PilePlaces | None, pile: int | None, colour: Colour) -> None:
    """Draws a ring round that pile, if its place is known. It has a rim, so that it shows on any table."""
    if piles is None or (shares := piles.middle_of(pile)) is None:
        return
    middle = (point(*shares) * image.shape[1::-1]).round().astype(int).tolist()
    card_px = piles.card * image.shape[1]
    width = max(round(RING_WIDTH * card_px), 2)
    rim = DARK if colour == WHITE else WHITE
    for ink, thickness in ((rim, width + 2), (colour, width)):
        cv2.circle(image, middle, round(RING_RADIUS * card_px), ink, thickness, cv2.LINE_AA)
