"""Which certificate a stream may show.

A camera at home signs its own, so no authority vouches for it. The first one that a camera shows is kept, and from then
on only that one is accepted, or one that an authority does vouch for. No password is sent before that is settled.
"""

import socket
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.x509.oid import NameOID

from vision.cameras.camera import CameraError

FOLDER = "cameras"
"""In the data folder. It has one PEM file for each camera."""
_SECURE_PORTS = {"https": 443, "rtsps": 322, "rtmps": 443}


@dataclass(frozen=True)
class KeptCertificates:
    """The cameras' certificates in a data folder."""

    data: Path
    write: Callable[[Path, bytes], None]
    """Writes a file so that a power cut leaves all of it or none. Half a certificate would lock its camera out."""

    def file_of(self, host: str, port: int) -> Path:
        """Returns where the certificate of the camera at that address is kept, or would be."""
        return self.data / FOLDER / f"{host.replace(':', '_')}-{port}.pem"

    def keep(self, file: Path, certificate: str) -> None:
        """Stores a certificate, in the place of any earlier one."""
        file.parent.mkdir(parents=True, exist_ok=True)
        self.write(file, certificate.encode())


def tls_options(url: str, name: str, certificates: KeptCertificates | None, timeout_s: float) -> dict[str, str]:
    """FFmpeg's options, by which it accepts only that camera's certificate. `name` is the camera's, for errors.

    With nowhere to keep `certificates`, only one that an authority vouches for is accepted.
    """
    parts = urlsplit(url)
    if parts.scheme not in _SECURE_PORTS or certificates is None:
        return {"tls_verify": "1"}
    try:
        address = parts.hostname or "", parts.port or _SECURE_PORTS[parts.scheme]
        shown = ssl.get_server_certificate(address, timeout=timeout_s)
    except (ssl.SSLError, ValueError):
        raise CameraError(name, "makes no secure connection", "check the URL's scheme and port") from None
    except OSError:
        raise CameraError(name, "does not answer", "check that it is on, and on this network") from None
    kept = certificates.file_of(*address)
    try:
        if not kept.exists():
            certificates.keep(kept, shown)
        elif kept.read_bytes() != shown.encode():
            if not _is_vouched_for(address, shown, timeout_s):
                advice = f"if you have reset or replaced the camera, delete {kept}"
                raise CameraError(name, "shows another certificate than before", advice)
            certificates.keep(kept, shown)
    except OSError as error:
        raise CameraError(name, f"has a certificate that cannot be kept ({error.strerror})", f"check {kept}") from None
    return {"tls_verify": "1", "ca_file": str(kept), "verifyhost": _name_in(shown) or address[0]}


def _is_vouched_for(address: tuple[str, int], certificate: str, timeout_s: float) -> bool:
    """Whether the system's authorities vouch for that certificate at that host. Such ones are renewed often."""
    try:
        with (
            socket.create_connection(address, timeout_s) as plain,
            ssl.create_default_context().wrap_socket(plain, server_hostname=address[0]) as secure,
        ):
            return secure.getpeercert(binary_form=True) == ssl.PEM_cert_to_DER_cert(certificate)
    except OSError:
        return False


def _name_in(certificate: str) -> str | None:
    """A host that the certificate is for. A camera seldom knows the address by which it is reached."""
    parsed = x509.load_pem_x509_certificate(certificate.encode())
    names: list[object] = []
    for extension in parsed.extensions:
        if isinstance(extension.value, x509.SubjectAlternativeName):
            names += extension.value.get_values_for_type(x509.DNSName)
            names += extension.value.get_values_for_type(x509.IPAddress)
    names += [attribute.value for attribute in parsed.subject.get_attributes_for_oid(NameOID.COMMON_NAME)]
    return str(names[0]).replace("*", "any") if names else None
