"""Secrets given as arguments, to a command, a statement or a function."""

from tailtower.privacy.looks import is_real
from tailtower.privacy.quotes import whole_words
from tailtower.privacy.rule import Finder, Rule, lazy, matches
from tailtower.privacy.rules.credentials import is_token

# One argument of a command, in quotes or not.
# Unquoted, it goes on over a sign that a backslash escapes, and over a quote in the middle of a word.
INSIDE = r"""(?:[^\s"'\\]|\\+[^\snrt"'\\]|["']\w)"""
ARGUMENT = rf"""(?:'([^'\n]+)'|\\*"([^"\n]*[^"\n\\])|((?:[^\s"'\\;|<>]|["']\w){INSIDE}*))"""
LITERAL = r"""(?:'([^'\n]+)'|\\*"([^"\n]*[^"\n\\]))"""
# Further words of the same command.
WORDS = r"(?:(?:[ \t]|\\\r?\n)+[^\s|;&]+)*?(?:[ \t]|\\\r?\n)+"
NOT_AN_ARGUMENT = lazy(rb"--?[a-z-]+|&&?|/\w+")


def is_argument(data: bytes, start: int, end: int) -> bool:
    return is_real(data, start, end) and not NOT_AN_ARGUMENT.fullmatch(data, start, end)


def argument_after(words: str) -> Finder:
    return whole_words(matches(words + ARGUMENT, is_argument))


def command(name: str, program: str, flag: str, example: str, *keeps: str) -> Rule:
    return Rule(name, program, argument_after(rf"(?:{program}){WORDS}(?:{flag})"), (example,), keeps)


COMMANDS = (
    Rule(
        "signing secret as an argument",
        r"jwt\.|createHmac|hmac\.new|Fernet\(",
        matches(
            r"(?:(?:jwt\.(?:sign|verify|encode|decode)|createHmac)\((?:\{[^{}\n]*\}|[^,(){}\n]+), *"
            r"|hmac\.new\(|Fernet\()b?" + LITERAL,
            is_real,
        ),
        ('jwt.sign({ id, role }, "«<w12>»")',),
        ("jwt.sign(payload, secret)",),
    ),
    Rule(
        "user:password argument",
        r"curl| -[uUa] |--user|--auth|creds",
        whole_words(
            matches(
                rf"(?:(?:curl(?:\.exe)?|https?|xh|smbclient|lftp|skopeo|podman){WORDS}|(?m:^)[ \t]+)"
                r"(?:-[a-zA-Z]*[uU]|-a|--(?:proxy-)?user|--auth|--\w*-?creds)[ =]?"
                rf"""(?:'[^\s:']*:([^'\n]+)'|(?:\\*")?[\w.@/${{}}+-]*[:%,]((?:{INSIDE}|')+)|"""
                r"""(?:\\*["'])?([\w-]{16,}):)""",
                lambda data, start, end: is_real(data, start, end) and not data[start:end].startswith(b"//"),
            )
        ),
        ("curl -s -u admin:«<p12>» https://example.org",),
        ("docker run -u 1000:1000 app", 'curl -u "$USER:$PASSWORD" x'),
    ),
    command(
        "MySQL",
        r"mysql(?:dump|admin)?|mariadb(?:-dump)?|7z[az]?\b|unrar",
        "-p",
        "mysql -u root -p«<a12>» shop",
        "mysql -u root -p shop",
    ),
    command(
        "-p",
        r"sshpass|(?:docker|podman|az|oc|cf|helm registry|buildah|oras) login|"
        r"mongo(?:sh|dump|restore|export|import)?\b|-keychain|rdesktop|cqlsh|cypher-shell",
        "-p *",
        "sshpass -p '«<p12>»' ssh host",
        "docker run -p 8080:80 app",
    ),
    command("Windows style", "freerdp|cmdkey|schtasks|signtool", "/(?:p|pass|rp)[: ]", "xfreerdp /u:kim /p:«<p12>»"),
    command("network drive", "net use", r"/u(?:ser)?:\S+ +", "net use Z: share /user:kim «<a12>»"),
    command("Wi-Fi", "nmcli", r"(?:password|wifi-sec\.psk) +", "nmcli dev wifi connect x password «<w11>»"),
    command("MinIO", "mc alias set", r"http\S+ +\S+ +", "mc alias set s3 http://s3:9000 kim «<a20>»"),
    command("Bundler", "bundle config", r"[\w-]+(?:\.[a-z-]+)+\.(?:com|io|org) +", "bundle config a.b.io «me:<h8>»"),
    command("Codecov", r"codecov(?:\.io/bash\))?", "-t +", "codecov upload -t «<uuid>»"),
    command("-P", r"sqlcmd|bcp\b|zip\b|mosquitto_[ps]ub|ipmitool", "-P +", "sqlcmd -S db -U sa -P «<a12>»"),
    command("Redis", "(?:redis|valkey)-cli", "-a +|(?i:auth) +", "redis-cli -h cache -a «<a16>» ping"),
    command("LDAP", "ldap(?:search|add|modify|delete|whoami)|add-generic-password", "-w +", "ldapsearch -x -w «<a12>»"),
    command("OpenSSL", "openssl", r"-k +|-pass\w* +pass:", "openssl rsa -passin pass:«<a12>»"),
    command("htpasswd", "htpasswd", r"-\w*b\w* +(?:\S*[./]\S* +)?\w+ +", "htpasswd -bc .htpasswd me «<a12>»"),
    Rule(
        "new account",
        "net user|rabbitmqctl",
        argument_after(r"(?:net user|rabbitmqctl (?:add_user|change_password)) +\S+ +"),
        ("net user kim «<a12>» /add",),
        ("net user kim /delete",),
    ),
    command(
        "ssh-keygen", "ssh-keygen", "-[NP] +", 'ssh-keygen -t ed25519 -N "«<a12>»"', "ssh-keygen -t rsa -N '' -f key"
    ),
    command("secret store", r"gh secret set", "(?:-b|--body)[ =]", "gh secret set NAME --body «<a20>»"),
    Rule(
        "recovery code",
        "(?i:recovery|backup) code",
        matches(r"(?i:recovery|backup) codes?(?: is|:) +([A-Za-z0-9]{4,}(?:-[A-Za-z0-9]{4,})+|\d{8,})"),
        ("Recovery code: «<l5>-<l5>»",),
        ("backup code: missing",),
    ),
    Rule(
        "piped password",
        r"--password-stdin|--with-token|chpasswd|sudo -S|passwd --stdin|secret (?:put|create)",
        matches(
            rf"(?:echo|printf)(?: -n)? +{ARGUMENT}[\\\"]* *\| *[^|\n]*?"
            r"(?:--password-stdin|--with-token|chpasswd|sudo -S|passwd --stdin|secret (?:put|create))",
            is_real,
        ),
        ('echo "«<p12>»" | docker login -u me --password-stdin',),
        ('echo "$TOKEN" | docker login --password-stdin',),
    ),
    Rule(
        "password in a statement",
        r"(?i:identified |(?:with|encrypted|login) password )|PASSWORD \\*['\"]|SecureString",
        matches(
            rf"(?:(?i:identified (?:with \w+ )?by|(?:with|encrypted|login) password)|PASSWORD|"
            rf"-SecureString(?: -String)?) +{LITERAL}",
            is_real,
        ),
        ("CREATE USER a IDENTIFIED BY '«<p12>»';", 'ConvertTo-SecureString "«<p12>»" -AsPlainText'),
    ),
    Rule(
        "password typed into a form",
        r"\.(?:fill|type|send_?[kK]eys|setValue)\(",
        matches(
            r"(?i:password|passwd)[^\s,]{0,40}(?:, *\{[^{}\n]*\}\))?\.(?:fill|type|send_?[kK]eys|setValue)\(" + LITERAL,
            is_real,
        ),
        ("page.getByLabel('Password').fill('«<p12>»')", 'find(By.ID, "password").send_keys("«<w9>»")'),
        ("page.getByLabel('Password').fill(password)",),
    ),
    Rule(
        "user and password as arguments",
        r"(?:[Aa]uth ?=? ?|login|Credentials?|getConnection|authenticate)\(",
        matches(
            r"(?:[Aa]uth ?=? ?|login|Credentials?|getConnection|authenticate)\((?:[^(),\n]+, *){1,2}"
            + LITERAL
            + r"""(?:\\*")?\)""",
            lambda data, start, end: is_token(data, start, end) and b" " not in data[start:end],
        ),
        ('requests.get(url, auth=("me", "«<p12>»"))',),
        ('auth=("user", "pass")',),
    ),
)
