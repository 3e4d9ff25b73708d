"""The web process's end of the connection: it passes the table's news to the pages, the log and the film."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from itertools import count
from multiprocessing.connection import Connection

import cv2

from speedref.dashboard.server.live_filming import LiveFilming
from speedref.dashboard.server.webhook import Webhook
from speedref.dashboard.site import Site
from speedref.matchlog.exchange.deal_report import Report
from speedref.matchlog.films.film import FILM_SIZE
from speedref.protocol.messages import Message, Sight
from speedref.protocol.orders import Refused
from speedref.protocol.pipe import (
    ForTheLog,
    Listening,
    LogReceipt,
    OpenPairing,
    OpenPorts,
    OrderAnswer,
    OrderRequest,
    TimedSignal,
)
from vision.frame import Frame, SentFrame
from vision.media.h264 import as_mp4

ANSWER_WITHIN_S = 5.0
"""How long a page waits for the table to obey, or for the log to catch up."""
PICTURE_PX = 960
"""The longer side of the Live page's picture."""
PICTURE_QUALITY = 75
"""Its JPEG quality, out of 100. It is for people to watch, and no card is read from it."""
PICTURES_A_SECOND = 15
"""How often that picture is encoded afresh, however many pages are open."""


class TableConnection:
    """The live table as the web process sees it. `table_gone` is set when its news ends."""

    def __init__(self, news: Iterator[object], to_table: Connection, table_gone: threading.Event) -> None:
        self._news = news
        self._to_table = to_table
        self._table_gone = table_gone
        self._sending = threading.Lock()
        self._encoding = threading.Lock()
        self._numbers = count()
        self._waiting: dict[int, Future[str | None]] = {}
        self._frame: Frame | None = None
        self._picture: tuple[float, bytes] | None = None

    def join(
        self,
        site: Site,
        filming: LiveFilming,
        url: str,
        port: int,
        *,
        on_end: Callable[[], None],
        webhook: Webhook | None = None,
    ) -> None:
        """Tells the table where the pages are served, and starts to pass its news on to the site."""
        self._site = site
        self._webhook = webhook
        self._filming = filming
        self._send(Listening(url, port))
        threading.Thread(target=self._listen, args=(on_end,), name="table connection", daemon=True).start()

    def ask(self, order: object) -> None:
        """Returns when the table has obeyed the order, or raises `Refused`."""
        number = next(self._numbers)
        answer = self._waiting[number] = Future()
        self._send(OrderRequest(number, order))
        try:
            refusal = answer.result(ANSWER_WITHIN_S)
        except TimeoutError:
            refusal = "the table is not answering: try again in a moment"
        finally:
            del self._waiting[number]
        if refusal:
            raise Refused(refusal)

    def film(self, sent: SentFrame) -> None:
        """Hands the table a phone's frame."""
        self._send(sent)

    def keep_ports(self, ports: OpenPorts) -> None:
        """Tells the table which ports are open, so that the next web process can open them again."""
        self._send(ports)

    def picture(self) -> bytes | None:
        """Returns the camera's latest frame as a JPEG, or None before the first."""
        with self._encoding:
            frame = self._frame
            if frame and (self._picture is None or frame.t - self._picture[0] >= 0.9 / PICTURES_A_SECOND):
                image = frame.within(PICTURE_PX).image
                jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, PICTURE_QUALITY])[1]
                self._picture = frame.t, jpeg.tobytes()
            return self._picture[1] if self._picture else None

    def report(self, *, previous: bool) -> bytes:
        """Returns this deal or the one before as a zipped deal report, or raises `Refused`."""
        films = self._site.log.films.recent.all()
        if len(films) <= previous:
            raise Refused(f"{'no earlier' if previous else 'no'} deal has been filmed since the dashboard started")
        film = films[-2 if previous else -1]
        self._site.log_writer.flush(ANSWER_WITHIN_S)
        if (record := self._site.log.record(film.match)) is None:
            raise Refused("that deal is not in the log, so it cannot be saved")
        return Report(record, film.deal, as_mp4(film.frames, FILM_SIZE), film.extent.starts_at).zipped()

    def _send(self, news: object) -> None:
        with self._sending, suppress(OSError):
            self._to_table.send(news)

    def _listen(self, on_end: Callable[[], None]) -> None:
        try:
            for news in self._news:
                with self._site.failures.contained("the pages missed some of the table's news"):
                    self._hear(news)
        finally:
            self._filming.finish()
            self._table_gone.set()
            on_end()

    def _hear(self, news: object) -> None:
        match news:
            case Frame():
                self._frame = news
                self._filming.film(news)
            case ForTheLog():
                self._filming.note(news.item, news.origin)  # First, since the log deletes a dropped match's film.
                self._site.log_writer.keep(news.item, partial(self._send, LogReceipt(news.number)))
            case TimedSignal() if not news.is_stale(time.monotonic()):
                self._site.hub.publish(news.signal)
            case Message():
                self._site.hub.publish(news)
                self._site.queue.follow(news)
                if isinstance(news, Sight):
                    self._filming.follow(news)
                if self._webhook:
                    self._webhook.follow(news)
            case OrderAnswer() if answer := self._waiting.get(news.number):
                answer.set_result(news.refusal)
            case OpenPairing():
                self._site.pairing.open()
            case OpenPorts():
                with suppress(Refused):
                    if news.https_port:
                        self._site.ports.secure_addresses(news.https_port)
                    if news.phones:
                        self._site.ports.let_phones_in(True)
