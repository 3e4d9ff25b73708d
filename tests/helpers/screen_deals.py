"""Short on-screen deals whose cards are chosen: a person at south, and the computer at north."""

from dataclasses import replace
from random import Random

from referee.cards import Card
from referee.deal.inputs import Holding
from referee.opponent.computer import Computer, Level
from referee.opponent.lessons import lessons_of
from referee.opponent.screen_deal import RULES, ScreenDeal
from referee.play.game import Game, Move
from speedref.matchlog.logged_referee import LoggedReferee
from speedref.matchlog.practice.deals import seen_deal
from speedref.matchlog.records import Kind, Record, new_header
from tests.helpers.scripted import NORTH, SOUTH, cards


def stacked(tops, south, north, spares):
    game = Game(RULES.changed(handicap={SOUTH: len(cards(south)), NORTH: len(cards(north))}), Random(1))
    game.held = {SOUTH: list(cards(south)), NORTH: list(cards(north))}
    game.spares = [[*cards(spares)[pile::2], top] for pile, top in enumerate(cards(tops))]
    return game


class LoggedDeal:
    """A deal that has had its first flip, and all that the log would be handed of it."""

    def __init__(self, game, level=Level.EASY, name="", **header):
        names = {SOUTH: name} if name else {}
        header = new_header(kind=Kind.SCREEN, rules=game.rules, names=names, computer=NORTH, level=level, **header)
        self.id, self.logged, self.computer = header.id, LoggedReferee(header), Computer(level, Random(1))
        self.deal = ScreenDeal(game, {NORTH: self.computer}, self.logged.tell)
        self.deal.advance(0.0)

    def plays(self, card, at, pile=0):
        self.deal.play(SOUTH, Move(Card.parse(card), pile), at)
        return self

    def computer_sets_off(self):
        """Waits for that, and returns when its card will land."""
        self.deal.advance(self.computer.due)
        return self.computer.reach.lands

    @property
    def record(self):
        return Record(self.logged.header, tuple(self.logged.entries))

    @property
    def record_without_hands(self):
        """As releases before format 7 stored it."""
        entries = [entry for entry in self.logged.entries if not any(isinstance(i, Holding) for i in entry.inputs)]
        return Record(self.logged.header, tuple(replace(entry, number=n) for n, entry in enumerate(entries)))

    def lessons(self):
        self.deal.advance(self.deal.now + 20)
        return lessons_of(seen_deal(self.record))


def deal_with_a_missed_run(name="", **header):
    """The six fits both piles, and goes on the left one, where it shuts out the four and the three. South wins."""
    deal = LoggedDeal(stacked("5S 7C", "6H 4C 3D 10S", "KC", "5C JD"), name=name, **header)
    return deal.plays("6H", 1.0).plays("4C", 4.0).plays("3D", 5.0).plays("10S", 6.0, pile=1)
