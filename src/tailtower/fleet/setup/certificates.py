"""A fleet's own certificate authority. Its certificates meet the strict checks that Python 3.13 makes."""

import os
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

# Members trust only their fleet's authority, so one name serves every fleet, at any address and through any tunnel.
SERVER_NAME = "nats.tailtower.invalid"
LIFETIME = timedelta(days=3650)
# For a member whose clock is behind.
BACKDATED = timedelta(days=2)


def new_authority() -> str:
    """Its certificate and key, as PEM."""
    key, name = ec.generate_private_key(ec.SECP256R1()), _named(f"tailtower fleet {os.urandom(4).hex()}")
    return _pem(_begun(name, key, is_authority=True).issuer_name(name).sign(key, hashes.SHA256()), key)


class Authority:
    """What it issues is a certificate followed by its key, as PEM."""

    def __init__(self, pem: str) -> None:
        key = serialization.load_pem_private_key(pem.encode(), None)
        if not isinstance(key, ec.EllipticCurvePrivateKey):
            raise ValueError("not an authority's key")
        self._key, self._own = key, x509.load_pem_x509_certificate(pem.encode())
        self.certificate = self._own.public_bytes(serialization.Encoding.PEM).decode()

    def for_server(self) -> str:
        return self._issue(SERVER_NAME, x509.DNSName(SERVER_NAME), ExtendedKeyUsageOID.SERVER_AUTH)

    def for_member(self, name: str, user: str) -> str:
        """nats-server takes the mail address in a certificate for the user."""
        return self._issue(name, x509.RFC822Name(user), ExtendedKeyUsageOID.CLIENT_AUTH)

    def _issue(self, name: str, known_as: x509.GeneralName, purpose: x509.ObjectIdentifier) -> str:
        key = ec.generate_private_key(ec.SECP256R1())
        builder = (
            _begun(_named(name), key, is_authority=False)
            .issuer_name(self._own.subject)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), critical=False)
            .add_extension(x509.SubjectAlternativeName([known_as]), critical=False)
            .add_extension(x509.ExtendedKeyUsage([purpose]), critical=False)
        )
        return _pem(builder.sign(self._key, hashes.SHA256()), key)


def holder_of(pem: str, authority: str) -> str:
    """The name in a certificate. Raises ValueError unless the authority issued it, for the key beside it."""
    certificate = x509.load_pem_x509_certificate(pem.encode())
    try:
        certificate.verify_directly_issued_by(x509.load_pem_x509_certificate(authority.encode()))
        if serialization.load_pem_private_key(pem.encode(), None).public_key() != certificate.public_key():
            raise ValueError("the key is another certificate's")
    except (InvalidSignature, UnsupportedAlgorithm, TypeError) as error:
        raise ValueError(error) from None
    return certificate.subject.rfc4514_string().removeprefix("CN=")


def _named(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _begun(name: x509.Name, key: ec.EllipticCurvePrivateKey, *, is_authority: bool) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    usage = x509.KeyUsage(
        digital_signature=not is_authority,
        key_cert_sign=is_authority,
        crl_sign=is_authority,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    return (
        x509.CertificateBuilder()
        .subject_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - BACKDATED)
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.BasicConstraints(is_authority, 0 if is_authority else None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _pem(certificate: x509.Certificate, key: ec.EllipticCurvePrivateKey) -> str:
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return (certificate.public_bytes(pem) + secret).decode()
