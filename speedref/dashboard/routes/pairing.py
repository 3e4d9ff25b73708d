"""Pairing a device, and revoking one."""

import segno
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import Field

from speedref.dashboard.access.devices import Device
from speedref.dashboard.access.gate import COOKIE, is_local, secret_of
from speedref.dashboard.access.pairing import CODE_LASTS_S, WrongCode
from speedref.dashboard.messages import Data
from speedref.dashboard.orders import Order
from speedref.dashboard.site import SiteDep
from speedref.match_setup import Name

router = APIRouter(prefix="/api", tags=["pairing"])

COOKIE_LASTS_S = 400 * 24 * 3600
"""The longest that browsers allow."""


class PairState(Data):
    paired: bool
    open: bool
    """A pad has just been held down, so no code is needed."""


class PairRequest(Order):
    code: str = Field("", max_length=20)
    name: Name = "A device"


class Paired(Data):
    secret: str
    """Also set as a cookie. A script sends it as `Authorization: Bearer SECRET`."""


class Invitation(Data):
    code: str
    lasts_s: int
    addresses: list[str]
    """Where other devices can reach this server. Empty when it listens on loopback only."""
    link: str | None
    qr: str | None
    """The link as a QR code, in a data URI."""


class LetIn(Order):
    let_in: bool


class PhoneAccess(Data):
    let_in: bool
    """Whether paired devices on the home network can open the pages."""
    can_change: bool
    """Only on the machine's own screen, and unless it was started with `--host`."""


def qr_code(link: str) -> str:
    return segno.make(link, micro=False).svg_data_uri(scale=8, light="#fff")


class DeviceList(Data):
    devices: list[Device]
    you: str | None


@router.get("/pair")
def pair_state(request: Request, site: SiteDep) -> PairState:
    """Whether the caller is let in. It needs no pairing."""
    paired = is_local(request) or site.pairing.devices.holding(secret_of(request)) is not None
    return PairState(paired=paired, open=site.pairing.is_open)


@router.post("/pair")
def pair(asked: PairRequest, response: Response, site: SiteDep) -> Paired:
    """Swaps a code from the table for a lasting secret. Five wrong guesses void the code."""
    try:
        secret = site.pairing.pair(asked.code, asked.name or "A device")
    except WrongCode as error:
        raise HTTPException(403, str(error)) from None
    response.set_cookie(COOKIE, secret, max_age=COOKIE_LASTS_S, httponly=True, samesite="lax")
    return Paired(secret=secret)


@router.post("/invitations")
def invite(site: SiteDep) -> Invitation:
    """Makes a code that pairs one device, in place of any earlier code."""
    code, addresses = site.pairing.new_code(), site.ports.addresses()
    link = f"{addresses[0]}/pair#{code}" if addresses else None
    qr = qr_code(link) if link else None
    return Invitation(code=code, lasts_s=CODE_LASTS_S, addresses=addresses, link=link, qr=qr)


@router.get("/phones")
def phones(request: Request, site: SiteDep) -> PhoneAccess:
    """Whether phones are let in."""
    return PhoneAccess(let_in=site.ports.let_in, can_change=is_local(request) and not site.ports.always_open)


@router.put("/phones")
def let_phones_in(asked: LetIn, request: Request, site: SiteDep) -> PhoneAccess:
    """Starts or stops listening on the home network. It lasts until speedref stops."""
    if not is_local(request):
        raise HTTPException(403, "only the machine's own screen can do that")
    site.ports.let_phones_in(asked.let_in)
    return phones(request, site)


@router.get("/devices")
def devices(request: Request, site: SiteDep) -> DeviceList:
    """The paired devices. `you` is the caller's id."""
    you = site.pairing.devices.holding(secret_of(request))
    return DeviceList(devices=site.pairing.devices.all(), you=you.id if you else None)


@router.delete("/devices/{id}", status_code=204)
def revoke(id: str, site: SiteDep) -> None:
    """Shuts a device out at once, open streams too."""
    if not site.pairing.revoke(id):
        raise HTTPException(404, "no such device is paired")
