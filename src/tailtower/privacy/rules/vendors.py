"""Keys that their own prefix or shape gives away. Lengths are lower bounds: keys grow, and logs cut them."""

from tailtower.privacy.looks import is_keylike, is_random
from tailtower.privacy.rule import EDGE, HEX, Rule, matches

URL_SAFE = r"[\w-]"
ALNUM = "[A-Za-z0-9]"
UPPER = "[A-Z0-9]"
DOTTED = r"[\w.-]"
BASE64 = r"[\w+/=-]"


def keylike(data: bytes, start: int, end: int) -> bool:
    key = data[start:end]
    return is_keylike(key) and not key.lower().endswith(b"x" * 12)


def jumbled(data: bytes, start: int, end: int) -> bool:
    return is_random(data[start:end], 0.45)


def is_half(data: bytes, start: int, end: int) -> bool:
    return is_random(data[start:end])


def key(name: str, prefix: str, body: str, least: int, example: str, *keeps: str, cue: str = "") -> Rule:
    pattern = rf"{EDGE}((?:{prefix}){body}{{{least},}}(?:[\w-]*\w)?)"
    return Rule(name, cue or prefix, matches(pattern, keylike), (example,), keeps)


def shaped(name: str, cue: str, pattern: str, example: str, *keeps: str, wordless: bool = False) -> Rule:
    return Rule(name, cue, matches(pattern), (example,), keeps, wordless)


MODELS = (
    shaped("tailtower", "tt_", r"tt_[\w-]{43,}", "tt_<s43>", "tt_content"),
    key("OpenAI, Anthropic, DeepSeek, Qwen, Kimi and others", "sk-", URL_SAFE, 16, "sk-ant-api03-<s95>",
        "task-runner-configuration", "sk-learn-is-not-a-package"),
    key("Groq", "gsk_", ALNUM, 20, "gsk_<a52>"),
    key("xAI", "xai-", ALNUM, 20, "xai-<a80>", "xai-grok-code-fast"),
    key("Hugging Face", "hf_|api_org_", ALNUM, 24, "hf_<a34>", "hf_hub_download"),
    key("Replicate", "r8_", ALNUM, 20, "r8_<a37>"),
    key("Perplexity", "pplx-", ALNUM, 20, "pplx-<a48>"),
    key("NVIDIA", "nvapi-", URL_SAFE, 20, "nvapi-<s64>"),
    key("Cerebras", "csk-", ALNUM, 20, "csk-<l48>"),
    key("Fireworks", "fw_", ALNUM, 20, "fw_<a24>"),
    key("Together", "tgp_v1_", URL_SAFE, 20, "tgp_v1_<s43>"),
    key("LangSmith", "lsv2_(?:pt|sk)_|ls__", ALNUM, 20, "lsv2_pt_<h32>_<h10>"),
    key("Pinecone", "pcsk_", URL_SAFE, 20, "pcsk_<a6>_<a60>"),
    key("Tavily", "tvly-", URL_SAFE, 20, "tvly-dev-<a32>"),
    key("Jina", "jina_", URL_SAFE, 30, "jina_<a60>"),
    key("Weights & Biases", "wandb_v1_", URL_SAFE, 20, "wandb_v1_<a77>"),
    key("Firecrawl", "fc-", HEX, 32, "fc-<h32>"),
    key("RunPod", "rpa_", ALNUM, 30, "rpa_<u40><l6>"),
    key("E2B", "e2b_", HEX, 32, "e2b_<h40>"),
    key("ModelScope", "ms-", "[0-9a-f-]", 36, "ms-<uuid>"),
    key("Voyage", "pa-", URL_SAFE, 40, "pa-<s43>"),
    key("Amazon Bedrock", "ABSK|bedrock-api-key-", BASE64, 40, "ABSK<b120>=="),
    key("Baidu Qianfan", "bce-v3/", r"[\w/-]", 20, "bce-v3/ALTAK-<a21>/<h40>"),
    shaped("Zhipu", rf"{HEX}{{8}}\.{ALNUM}{{16}}", rf"{HEX}{{32}}\.{ALNUM}{{16}}\b", "<h32>.<a16>", wordless=True),
)  # fmt: skip

CLOUDS = (
    key("AWS", "A[KSB]IA|ACCA|A3T[A-Z0-9]", UPPER, 16, "AKIA<u16>", "ASIA_PACIFIC"),
    key("AWS session", "IQoJb3JpZ2lu|FwoGZXIvYXdz|FQoGZXIvYXdz", BASE64, 20, "IQoJb3JpZ2lu<b300>="),
    key("Google", "AIza|GOCSPX-", URL_SAFE, 20, "AIza<s35>"),
    key("Google OAuth", r"ya29\.|1//0|4/0A|AQ\.Ab", DOTTED, 24, "ya29.<s120>"),
    shaped("Firebase messaging", ":APA91b", r"[\w-]*:APA91b[\w-]{40,}", "AAAA<s7>:APA91b<s134>"),
    shaped("Microsoft Entra", r"\dQ~", r"[\w~.-]{3}\dQ~[\w~.-]{30,}", "<a3>8Q~<s20>~<a13>"),
    shaped("Azure", "JQQJ99", r"[\w+/-]{32,}JQQJ99[\w+/=-]{16,}", "<a52>JQQJ99<a26>"),
    key("Alibaba Cloud", r"LTAI|STS\.N", ALNUM, 12, "LTAI<a20>"),
    key("Tencent Cloud", "AKID|IKID", ALNUM, 13, "AKID<a32>"),
    key("Volcengine, Kingsoft, Baidu, JD", "AKLT|AKTP|ALTAK-?|JDC_", URL_SAFE, 16, "AKLT<a43>"),
    key("DigitalOcean", "do[opr]_v1_", HEX, 20, "dop_v1_<h64>"),
    key("Cloudflare", r"cf(?:ut|at|k)_|v1\.0-", URL_SAFE, 40, "v1.0-<h24>-<h146>"),
    key("Heroku", "HRKU-", URL_SAFE, 20, "HRKU-<s60>"),
    key("Fly.io", "fo1_|fm[12][ar]?_", r"[\w+/=,-]", 30, "fm2_<b100>"),
    key("Vercel", "vc[pikar]_|vercel_blob_rw_", ALNUM, 16, "vcp_<a56>"),
    key("Netlify, Render", "nf[pcoub]_|rnd_", ALNUM, 24, "nfp_<a36>"),
    key("Supabase", "sbp_|sb_secret_", URL_SAFE, 20, "sbp_<h40>"),
    key("PlanetScale", "pscale_(?:tkn|pw|oauth)_", r"[\w=.-]", 20, "pscale_pw_<s43>"),
    key("Neon, Aiven", "np[g]_|napi_|AVNS_", ALNUM, 12, "napi_<l64>", "napi_create_string_utf8"),
    key("Databricks", "dapi|dose", HEX, 32, "dapi<h32>-2"),
    key("Vault", r"hv[sbr]\.", URL_SAFE, 20, "hvs.<s90>"),
    Rule("Vault, older", rf"s\.{ALNUM}{{24}}", matches(rf"{EDGE}(s\.{ALNUM}{{24}})\b", jumbled), ("s.<a24>",),
         ("s.getBoundingClientRectSize",), wordless=True),
    shaped("Terraform Cloud", r"\.atlasv1\.", r"\w+\.atlasv1\.[\w=-]{20,}", "<a14>.atlasv1.<a67>"),
    key("Doppler", r"dp\.(?:pt|st|ct|sa|scim|audit)\.", DOTTED, 20, "dp.st.prd.<a43>"),
    key("Pulumi", "pul-", HEX, 30, "pul-<h40>"),
    key("Tailscale", "tskey-", URL_SAFE, 16, "tskey-auth-<a12>-<a32>"),
    key("1Password", "ops_eyJ", BASE64, 20, "ops_eyJ<b200>"),
    key("age", "AGE-SECRET-KEY-1", UPPER, 20, "AGE-SECRET-KEY-1<u58>"),
    key("Yandex", "AQVN|y0_", URL_SAFE, 32, "AQVN<s36>"),
    key("OpenShift", "sha256~", URL_SAFE, 40, "sha256~<s43>"),
)  # fmt: skip

CODE_AND_PACKAGES = (
    key("GitHub", "gh[pousr]_|github_pat_", r"\w", 16, "ghp_<a36>", "github_pat_expiry_warning"),
    shaped("GitLab", "gl(?:pat|dt|rt|ptt|cbt|ft|imt|oas|soat|ffct|agent)-|GR1348941",
           r"(?:gl(?:pat|dt|rt|ptt|cbt|ft|imt|oas|soat|ffct|agent)-|GR1348941)[\w-]{16,}(?:\.\w+)*",
           "glpat-<s27>.01.<l9>"),
    key("Atlassian, Bitbucket", "AT[AC]TT3|ATBB|BBDC-", BASE64, 20, "ATATT3<s180>=<u8>"),
    key("npm", "npm_", ALNUM, 30, "npm_<a36>", "npm_config_registry"),
    key("PyPI", "pypi-Ag", URL_SAFE, 20, "pypi-AgEIcHlwaS5vcmc<s70>"),
    key("RubyGems, Clojars", "rubygems_|CLOJARS_", ALNUM, 30, "rubygems_<h48>"),
    key("Cargo", "cio", ALNUM, 32, "cio<a32>"),
    key("NuGet", "oy2", "[a-z0-9]", 40, "oy2<l43>"),
    key("Docker Hub", "dckr_(?:pat|oat)_|SWMTKN-", URL_SAFE, 16, "dckr_pat_<s27>"),
    key("JFrog", "AKCp|cmVmdGtu", ALNUM, 40, "AKCp<a69>"),
    key("CircleCI, Buildkite", "CCIP(?:AT|RJ)_|bk(?:ua|ct)_", r"\w", 20, "CCIPAT_<a22>_<h40>"),
    key("Sonar, Sourcegraph", "sq[upa]_|sgp_", r"\w", 36, "squ_<h40>"),
    key("Sentry", "sntry[sua]_", BASE64, 20, "sntrys_<b120>"),
    key("Grafana", "glsa_|glc_|eyJrIjoi", BASE64, 24, "glsa_<a32>_<h8>"),
    key("New Relic", "NR(?:AK|II|JS|AA|IQ)-", URL_SAFE, 16, "NRAK-<u27>"),
    key("Dynatrace", r"dt0[cs]\d\d\.", DOTTED, 24, "dt0c01.<u24>.<u64>"),
    key("Postman", "PMA[KT]-", URL_SAFE, 20, "PMAK-<h24>-<h34>"),
    key("PostHog", "ph[xs]_", ALNUM, 30, "phx_<a43>"),
    key("Linear, Figma", "lin_(?:api|oauth)_|fig[du]_", URL_SAFE, 20, "lin_api_<a40>"),
    key("Notion", "ntn_|secret_", ALNUM, 40, "ntn_<a46>", "secret_key_base"),
    shaped("Airtable", rf"\.{HEX}{{16}}", rf"pat{ALNUM}{{14}}\.{HEX}{{40,}}", "pat<a14>.<h64>", wordless=True),
)  # fmt: skip

PAYMENTS_AND_MAIL = (
    key("Stripe, Clerk", "[sr]k_(?:live|test|prod)_|whsec_", "[A-Za-z0-9+/=]", 10, "sk_live_<a24>"),
    key("ElevenLabs and others", "sk_", ALNUM, 30, "sk_<h48>", "task_identifier"),
    key("Square", "sq0[a-z]{3}-|EAAA", URL_SAFE, 22, "sq0atp-<s22>"),
    key("Braintree", r"access_token\$(?:production|sandbox)\$", r"[\w$]", 20, "access_token$production$<l16>$<h32>"),
    key("Mercado Pago", "APP_USR-", URL_SAFE, 30, "APP_USR-<d16>-<d6>-<h32>-<d9>"),
    key("Shopify", "shp(?:at|ca|pa|ss)_", ALNUM, 20, "shpat_<h32>"),
    key("Razorpay, Flutterwave, Paddle", "rzp_(?:live|test)_|FLWSECK|pdl_live_", URL_SAFE, 12, "rzp_live_<a20>"),
    shaped("Plaid", "access-(?:sand|deve|prod)", "access-(?:sandbox|development|production)-[0-9a-f-]{36}",
           "access-sandbox-<uuid>"),
    shaped("SendGrid", r"SG\.", r"SG\.[\w-]{16,}\.[\w-]{16,}", "SG.<s22>.<s43>"),
    key("Mailgun", "key-", "[0-9a-z]", 32, "key-<h32>"),
    shaped("Mailchimp", r"[0-9a-f]-us\d", rf"{HEX}{{32}}-us\d+", "<h32>-us14"),
    key("Brevo", "x(?:key|smtp)sib-", URL_SAFE, 20, "xkeysib-<h64>-<a16>"),
    key("Resend", rf"re_{ALNUM}{{8}}_", ALNUM, 20, "re_<a8>_<a24>", "re_compiled_pattern",
        cue=r"re_[a-z]?[a-z]?[A-Z\d]|\bre_"),
    key("Twilio", "SK|AC", "[0-9a-f]", 32, "SK<h32>", cue="(?:SK|AC)[0-9a-f]{2}"),
    key("HubSpot", r"pat-(?:na|eu)\d-", URL_SAFE, 30, "pat-na1-<uuid>"),
    key("Mapbox, Dropbox", r"sk\.eyJ|sl\.[uABC]", DOTTED, 40, "sk.eyJ<s60>.<s22>"),
)  # fmt: skip

CHAT = (
    key("Slack", r"xox[a-z](?:\.xox[a-z])?-|xapp-", r"[\w%-]", 12, "xoxb-<d12>-<d13>-<a24>"),
    shaped("Telegram", r"\d{6}:[\w-]{30}", r"\d{6,12}:(?:AA[\w-]{30,}|[\w-]{35}\b)", "bot«<d10>:AA<s33>»/getMe",
           wordless=True),
    shaped("Discord", r"\.[\w-]{6}\.[\w-]{27}", r"[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}", "M<a25>.G<a5>.<s38>",
           wordless=True),
    key("Meta", "EAA[B-Za-z]|IGQVJ", ALNUM, 60, "EAAG<a150>"),
    key("X", "AAAAAAAAAAAAAAAAAAAAA[B-Za-z]", "[A-Za-z0-9%]", 60, "AAAAAAAAAAAAAAAAAAAAAB<a40>%3D<a50>"),
    key("DingTalk signing secret", "SEC", HEX, 40, "SEC<h64>", cue="SEC[0-9a-f]"),
    key("Feishu", r"[tu]-g10|cli_a", r"[\w.]", 14, "t-g104<a36>", "cli_arguments_parser"),
    key("Matrix", "syt_", r"\w", 24, "syt_<a8>_<a20>_<a6>"),
)  # fmt: skip

# These vendors mark only a key's id. Its secret half has no prefix, but seldom stands far from it.
KEY_ID = (
    r"A[KS]IA[A-Z0-9]{16}|LTAI\w{12,}|AKID\w{13,}|(?:AC|SK)[0-9a-f]{32}|(?:cli_|wx|ww)[0-9a-f]{16}|ding[a-z0-9]{16}"
)
KEY_ID_CUE = r"A[KS]IA|LTAI|AKID|(?:AC|SK)[0-9a-f]{2}|(?:cli_|wx|ww)[0-9a-f]{2}|\bding"
SECRET_HALF = Rule(
    "the secret beside a key's id",
    KEY_ID_CUE,
    matches(rf"{EDGE}(?:{KEY_ID})\b(?s:.){{0,80}}?(?:\\[nrt]|[^\w+/\\-])([\w+/-]{{24,}}=*)", is_half),
    ("ossutil config -i LTAI<a20> -k «<a30>»", 'Client("AC<h32>", "«<h32>»")', "wx<h16>\n«<h32>»"),
)

VENDORS = (*MODELS, *CLOUDS, *CODE_AND_PACKAGES, *PAYMENTS_AND_MAIL, *CHAT, SECRET_HALF)
