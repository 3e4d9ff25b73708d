"""An on-screen deal as its player saw it: each card that was laid, with the hand and the piles of that moment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from referee.cards import DECK, Card, Seat
from referee.deal.calls import Call, Event, Ruling
from referee.deal.inputs import Holding, Input, Landing, Pause, Tried
from referee.opponent.screen_deal import RULES
from referee.play.game import Move, PlayerView
from referee.rules import HAND_SIZE


@dataclass(frozen=True, kw_only=True)
class Laid:
    """A card that was played or turned up, and the table just before it landed."""

    call: int
    """The id of the referee's call."""
    t: float
    set_off: float
    """When it left the hand. It is `t` where that is not known."""
    move: Move
    own: bool
    """Whether the player laid it."""
    stays: bool
    """False for a foul, and for a card that lost a race."""
    hand: tuple[Card, ...]
    """The player's. It is empty where it is not known."""
    tops: tuple[Card, ...]


@dataclass(frozen=True)
class SeenDeal:
    """The cards of a deal in the order in which they landed, and its pauses."""

    laid: Sequence[Laid]
    pauses: Sequence[float]
    tries: Sequence[Tried]
    """The cards that the player went for while the game was taking none."""
    has_hands: bool
    """Whether the hands were logged. Otherwise only the last few can be worked out, and no pause is known."""

    @classmethod
    def of(cls, logged: Iterable[Input | Call], seat: Seat, dealt: int) -> "SeenDeal":
        """Returns the deal of the player who had that seat and so many cards.

        `logged` is what the referee was told and what it said, in order.
        """
        laid: list[Laid] = []
        pauses: list[float] = []
        tries: list[Tried] = []
        set_off: dict[int | None, float] = {}
        tops: dict[int, Card] = {}
        hand: tuple[Card, ...] = ()
        for item in logged:
            match item:
                case Holding():
                    hand = tuple(card for card in dict.fromkeys(item.cards) if card in DECK)
                case Pause():
                    pauses.append(item.t)
                case Tried():
                    tries.append(item)
                case Landing(set_off=float(moment)):
                    set_off[item.id] = moment
                case Call(event=Event.FLIP | Event.PLAY, card=Card() as card, pile=int(pile), replaces=None):
                    if card not in DECK or pile >= RULES.piles:  # Only a file that was made by other means has these.
                        return cls((), (), (), has_hands=False)
                    is_open = len(tops) == RULES.piles
                    one = Laid(
                        call=item.id,
                        t=item.t,
                        set_off=set_off.get(item.input, item.t),
                        move=Move(card, pile),
                        own=item.seat is seat,
                        stays=item.ruling in (None, Ruling.LEGAL),
                        hand=hand,
                        tops=tuple(tops[number] for number in sorted(tops)) if is_open else (),
                    )
                    laid.append(one)
                    if one.stays:
                        tops[pile] = card
        return cls(laid if hand else _with_last_hands(laid, dealt), pauses, tries, has_hands=bool(hand))


def view_of(hand: Iterable[Card], tops: Iterable[Card]) -> PlayerView:
    """Returns a hand and the tops of the piles, with no stock behind the hand."""
    cards = tuple(hand)
    return PlayerView(RULES, cards, tuple(tops), left=len(cards), rival_left=0)


def _with_last_hands(laid: Sequence[Laid], dealt: int) -> list[Laid]:
    """Fills in the hands that follow from the cards alone: once the stock is empty, the hand is all that is left."""
    left = _cards_dealt(laid, dealt)
    filled = []
    for one in laid:
        in_suits = sorted(left, key=DECK.index)
        filled.append(replace(one, hand=tuple(in_suits)) if len(left) <= HAND_SIZE else one)
        if one.own and one.stays:
            left.discard(one.move.card)
    return filled


def _cards_dealt(laid: Sequence[Laid], dealt: int) -> set[Card]:
    """Returns the player's cards if they have all been seen, or if all the others have. Otherwise it is empty."""
    seen_theirs = {one.move.card for one in laid if one.own}
    seen_elsewhere = {one.move.card for one in laid} - seen_theirs
    return next((cards for cards in (seen_theirs, set(DECK) - seen_elsewhere) if len(cards) == dealt), set())
