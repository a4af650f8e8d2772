"""What a variable's, field's or flag's name says about its value."""

import re
from enum import IntEnum
from functools import lru_cache


class Claim(IntEnum):
    NOTHING = 0
    # A secret if the value looks random.
    MAYBE = 1
    # Made by a machine: anything but a word or two.
    TOKEN = 2
    # Chosen by a person, so it can look like anything.
    PASSWORD = 3


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CHINESE_PASSWORDS = ("密码", "密碼", "口令", "パスワード")
CHINESE_TOKENS = ("密钥", "秘钥", "私钥", "金鑰", "令牌", "凭证", "授权码")
# Every name that claims anything holds one of these, with no small letter after it.
STEM = "|".join(
    (
        "(?i:pass(?:words?|wd|wort|phrase|code)?|pwd?|secrets?|token|keys?|auth(?:orization)?|cred(?:s|entials?)|salt"
        "|pepper|psk|(?:recovery|backup|access)_?codes?|mnemonic|phrase|sess(?:ion)?(?:id)?|signature|hmac|jwt|bearer|webhook|licen[sc]e|cookie"
        r"|[_.-](?:pat|sk|ak|pin|otp|sid|dsn)|(?:\b|n)pin|\b[sa]k)",
        *CHINESE_PASSWORDS,
        *CHINESE_TOKENS,
    )
)

WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
PASSWORD_ENDINGS = (*words("password passwd passphrase passcode passwort secret mnemonic requirepass masterauth"),)
PASSWORD_PAIRS = {
    ("secret", "key"),
    ("pass", "phrase"),
    ("seed", "phrase"),
    ("recovery", "phrase"),
    ("secret", "phrase"),
}
PASSWORD_WORDS = words("pass pwd pw psk pin dbpass sshpass storepass keypass rootpw bindpw userpass dbpwd userpwd")
TOKEN_ENDINGS = ("token", "apikey", "secretkey", "accesskey", "privatekey", "appkey", "authkey", "privkey")
TOKEN_WORDS = words("credential credentials creds pepper")
MAYBE_WORDS = words(
    "key keys auth authorization salt session sessionid jsessionid phpsessid sid signature hmac jwt bearer webhook pat "
    "sk ak otp dsn secrets passwords license licence cookie oauth"
)
SECRET_KEYS = words(
    "api secret private priv access auth signing sign encryption encrypt decryption master license licence account app "
    "application client consumer subscription admin service server shared preshared aes hmac jwt write deploy "
    "recovery unseal routing integration activation crypto cipher role ingest webhook mch functions"
)
PLAIN_KEYS = words(
    "public pub cache primary foreign sort partition idempotency row object dedup lookup restore hash issue project "
    "translation message publishable site host gpg next page continuation pad eos bos unk sep cls mask "
    "cancellation first second last by render compute recv"
)
# These follow the telling word and change nothing: SECRET_KEY_BASE, DB_PASSWORD_PROD.
QUALIFIERS = words(
    "value val base b hex data string str plain plaintext text raw prod production dev development test staging live "
    "old new current previous backup v encoded enc encrypted hash confirmation confirm default local"
)
# These say that the value is about a secret, and not one.
ABOUT = words(
    "file path dir url uri endpoint name names type types kind length len size count limit usage used min max ttl "
    "expiry expires expiration timeout at time field label header prefix pattern regex re policy provider method mode "
    "algorithm alg enabled required error message prompt placeholder hint index idx ref arn version format class "
    "fingerprint address id ids stdin env var cost budget sha digest rate rounds domain host port user username"
)


@lru_cache(maxsize=2048)
def claim_of(name: str) -> Claim:
    if name.endswith(CHINESE_PASSWORDS):
        return Claim.PASSWORD
    if name.endswith(CHINESE_TOKENS):
        return Claim.TOKEN
    parts = [word.lower() for word in WORD.findall(name)]
    while len(parts) > 1 and parts[-1] in QUALIFIERS:
        parts.pop()
    if not parts:
        return Claim.NOTHING
    last, before = parts[-1], parts[-2] if len(parts) > 1 else ""
    if last == "id" and (before in ("secret", "session") or parts[-3:-1] in (["access", "key"], ["private", "key"])):
        return Claim.MAYBE
    if last in ("code", "codes") and before in ("recovery", "backup", "access", "auth", "authorization"):
        return Claim.TOKEN
    if last in ABOUT or (before in PLAIN_KEYS and last in ("key", "keys", "token", "pass")):
        return Claim.NOTHING
    if last.endswith(PASSWORD_ENDINGS) or (before, last) in PASSWORD_PAIRS:
        return Claim.PASSWORD
    if last in PASSWORD_WORDS:
        # Alone, these are also a test's verdict and a chip's leg.
        return Claim.PASSWORD if last != "pin" and (before or last != "pass") else Claim.TOKEN
    if last.endswith(TOKEN_ENDINGS) or last in TOKEN_WORDS or (last == "key" and before in SECRET_KEYS):
        return Claim.TOKEN
    if last in MAYBE_WORDS or last.endswith("key"):
        return Claim.MAYBE
    telling = any(part.endswith(PASSWORD_ENDINGS + TOKEN_ENDINGS) or part in ("key", "auth") for part in parts)
    return Claim.MAYBE if telling else Claim.NOTHING
