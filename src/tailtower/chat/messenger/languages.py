"""Which of the messenger's languages a reply is in: by its script, and among Latin ones by its commonest words."""

import re
from collections import Counter

from markdown_it import MarkdownIt

from tailtower.config.schema import Messenger
from tailtower.model.language import locale_name

# Each in English, for the model, and in itself, for a label.
NAMES = {
    "zh": ("Simplified Chinese", "中文"),
    "en": ("English", "English"),
    "ja": ("Japanese", "日本語"),
    "ko": ("Korean", "한국어"),
    "fr": ("French", "Français"),
    "es": ("Spanish", "Español"),
    "de": ("German", "Deutsch"),
    "ru": ("Russian", "Русский"),
    "pt": ("Portuguese", "Português"),
    "it": ("Italian", "Italiano"),
}
_COMMON = {
    "en": """a about added after all already also an and any are as at be because been before but by can could did do
        does done each failed fixed for found from has have here how i if in into is it its me my need no not nothing
        now of on one only or please ready should so still than that the them then there these they this to two up was
        we were what when which why will with would yes you your""",
    "fr": """a à ai au aucun aucune aussi aux avec c ce cela ces cette comme d dans de déjà des deux dois donc du elle
        en encore est et été être fait faut fichier fichiers il ils j je l la le les mais maintenant n ne non nous on
        ont ou où oui par pas peut plus pour prêt qu que qui rien s sans se si sont sur terminé tous tout très trois un
        une voici votre vous y""",
    "es": """a ahora al antes aquí archivo archivos cada como con cuando de del después dos el en es está están esta
        este esto fue ha han hay he hecho la las listo lo los más me muy nada no o para pero por porque prueba pruebas
        puede puedo que qué quieres se si sí sin sobre solo son su también tiene todas todavía todo todos tres tu un una
        y ya""",
    "de": """aber alle alles als am an auch auf aus bei bitte das dass datei dateien dem den der des die drei du ein
        eine einen einer erledigt es fehler fertig für habe hat ich im in ist ja jetzt kann kein keine mit nach nein
        nicht nichts noch nun nur oder sich sie sind soll über um und vom von vor war was weil wenn werden wie wird
        wurde wurden zu zum zur zwei""",
    "pt": """a à agora ainda antes ao aqui arquivo arquivos as até cada com como concluído da das de depois do dois dos
        duas e é ela ele em está estão este eu feito foi foram há isso já mais mas muito na nada não nas no nos o os ou
        para pela pelo pode por porque posso pronto quando que quer são se sem sim só também tem testes todos três tudo
        um uma você""",
    "it": """a adesso agli ai al alla anche ancora c che ci come con da dal dei del dell della delle di dopo due e è ed
        fatto già gli ha hanno ho i il in l la le lo ma nel nella nessun niente non o ogni ora per perché più posso
        prima pronto può quando questa questo se senza si sì solo sono stati stato su sul tre tutti tutto un una uno
        vuoi""",
}
_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}
_SPELLINGS = {
    "en": re.compile(r"\w\w(?:ed|ing|ly)$|^th|^wh"),
    "fr": re.compile(r"[êâîûëœ]|è\w|ée?s$|ée$|\w\wez$|eur|ç[aou](?!o)"),
    "es": re.compile(r"ñ|ón$|ones$|ó$|[ai]d[oa]s?$|aron$"),
    "de": re.compile(r"[äöüß]|sch|cht|ung(?:en)?$|iert$|^ge\w+(?:t|en)$"),
    "pt": re.compile(r"[ãõ]|\w\wou$|[ai]d[oa]s?$|aram$|\w\wei$"),
    "it": re.compile(r"[ìò]|zion[ei]$|\w\w[aiu]t[oi]$|tà$|gli"),
}
_HAN, _KANA = re.compile(r"[\u3400-\u9fff]"), re.compile(r"[\u3041-\u30fa]")
_HANGUL, _CYRILLIC = re.compile(r"[\uac00-\ud7a3]+"), re.compile(r"[\u0400-\u04ff]+")
_LATIN = re.compile(r"[a-zß-öø-ÿœ]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_TOKEN = re.compile(r"[!-~À-ɏ]+")
_IDENTIFIER = re.compile(r"[_/\\@=#<>{}\d]|\w[.:(]+\w|\w\(\)|[a-z][A-Z]|[A-Z]{2}|^--?\w")
_PARSER = MarkdownIt().enable("table")
JUDGED_LENGTH = 4000


def language_of(settings: Messenger) -> str:
    """The messenger's own."""
    locale = locale_name()
    spelled_out = (code for code, (name, _) in NAMES.items() if locale.startswith(name.split()[-1].lower()))
    named = re.split(r"[^a-z]", locale)[0]
    return settings.language or (named if named in NAMES else next(spelled_out, "en"))


def is_foreign(markdown: str, language: str) -> bool:
    """A reply that is all code is not, nor one that could as well be in `language`."""
    prose = _TOKEN.sub(lambda token: " " if _IDENTIFIER.search(token[0]) else token[0], _prose(markdown))
    return bool(_LETTERS.search(prose)) and language not in _candidates(prose.lower())


def _prose(markdown: str) -> str:
    spans = (span for block in _PARSER.parse(markdown) for span in block.children or ())
    return " ".join(span.content for span in spans if span.type == "text")[:JUDGED_LENGTH]


def _candidates(prose: str) -> set[str]:
    """Empty for a script that none of the ten uses."""
    latin = _LATIN.findall(prose)
    han, kana = len(_HAN.findall(prose)), len(_KANA.findall(prose))
    words = {"ko": len(_HANGUL.findall(prose)), "ru": len(_CYRILLIC.findall(prose)), "han": (han + kana) / 2}
    script = max(words, key=words.__getitem__)
    # Other scripts borrow Latin terms freely, and Latin text seldom borrows back.
    if words[script] * 2 > len(latin):
        return {script} if script != "han" else {"ja"} if kana * 8 > han else _without_kana(prose)
    if sum(map(len, latin)) * 2 < sum(map(len, _LETTERS.findall(prose))):
        return set()
    scores = Counter({"en": 0.5})  # With no sign of another language, a coding agent writes English.
    for word in latin:
        if not (signs := {language: 2 for language, common in _WORDS.items() if word in common}):
            signs = {language: 1 for language, spelling in _SPELLINGS.items() if spelling.search(word)}
        scores.update(signs)
    return {language for language, score in scores.items() if score == max(scores.values())}


def _without_kana(prose: str) -> set[str]:
    """A few characters can be Japanese too, if its character set has them all."""
    han = "".join(_HAN.findall(prose))
    return {"zh", "ja"} if len(han) <= 12 and b"?" not in han.encode("cp932", "replace") else {"zh"}
