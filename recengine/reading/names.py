"""What a column's name says about it, in the languages that rating files usually come in."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from recengine.reading.limits import LIMITS

EXACT, LIKELY, POSSIBLE = 3, 2, 1
PEOPLE, THINGS = ("user", "name", "surname"), ("item", "title")
SIDES = (*PEOPLE, *THINGS)
MARGIN = "margin"
"""The role of a column that numbers the rows, or that the header passes over."""
LABELS = (*SIDES, "index", MARGIN)
"""The roles of a column that can name the rows of a wide table."""
ALSO_PEOPLE = "min|max|sum|media|mean|sd"
"""Words for a summary that are names too."""
IN_A_GRID = r"(?s)(?:[^\[]* |\w*Q\d+)?\[(.+)\]"
"""A form writes "Rate these films [Alien]", or "Q1[Alien]"."""


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
    return re.findall(r"[^\W_]+|#", plain)


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(_words(words))})"


_USER = _any_of(
    "user usr uid customer cust client member reviewer rater critic respondent participant person "
    "viewer reader listener visitor player student pupil buyer shopper borrower judge who profile "
    "lecteur emprunteur "
    "account benutzer nutzer kunde kunden mitglied teilnehmer utilisateur membre usuario "
    "cliente utente utilizador gebruiker klant användare bruger bruker käyttäjä użytkownik "
    "uživatel kullanıcı пользователь пользователя клиент користувач χρήστης "
    "用户 用戶 客户 会员 顧客 会員 使用者 ユーザー ユーザ 사용자 유저"
)
_ITEM = _any_of(
    "item iid movie film product prod book song track artist album game anime joke show series "
    "business restaurant hotel place recipe beer wine article course video app asin isbn sku stock "
    "artikel produkt buch produit livre película producto artículo libro filme produto livro "
    "lineitem prodotto articolo boek elokuva ürün фильм фильма товар товара книга "
    "电影 電影 物品 商品 项目 图书 映画 アイテム 作品 영화 상품 아이템"
)
_RATING = _any_of(
    "rating rate score star overall grade bewertung wertung sterne punkte évaluation notation "
    "calificación puntuación valoración nota avaliação voto valutazione punteggio beoordeling "
    "waardering cijfer betyg arvosana ocena hodnocení puan оценка рейтинг оцінка "
    "评分 評分 打分 分数 評価 点数 평점 별점"
)
_COUNT = _any_of(
    "count play playcount listen click view purchase quantity qty units visit weight frequency "
    "hour playtime minute interaction anzahl menge cantidad quantité quantità quantidade "
    "количество 次数 数量 回数"
)
_TIME = _any_of(
    "timestamp time date datetime dt ts tstamp unixtime when created updated rated zeit "
    "zeitstempel datum horodateur horodatage fecha temporal tijd дата время 时间 时间戳 時間 "
    "日期 日時 日付 タイムスタンプ 날짜 시간"
)
_TITLE = _any_of("title titel titre título titolo tytuł название 标题 片名 タイトル 제목")
_NAME = _any_of(
    "name nickname nom nombre nome naam namn имя 姓名 名称 名字 名 名前 氏名 이름 forename "
    "vorname prénom voornaam förnamn"
)
_SURNAME = _any_of(
    "surname lastname familyname nachname familienname nomdefamille apellido apellidos cognome "
    "sobrenome achternaam efternamn фамилия 姓"
)
_DESCRIPTION = _any_of("description desc bezeichnung beschreibung désignation libellé descripción")
_TRAIT = _any_of(
    "age year gender sex class group semester cohort occupation rank alter jahr jahrgang klasse "
    "geschlecht âge année classe sexe edad año curso sexo возраст класс "
    "leeftijd età idade ålder wiek shoesize "
    "年龄 年级 班级 年齢 学年 나이 학년"
)
_ID = _any_of(
    "id idx index no nr number num code cd key token handle sku # nummer numéro código codice kod "
    "номер код 编号 編號 番号 コード"
)
_SUMMARY = _any_of(
    "mean average avg total totals sum median std stdev stddev sd variance min max subtotal "
    "mittelwert durchschnitt summe gesamt moyenne somme promedio media totale gemiddelde totaal "
    "scale skala échelle итого среднее 平均 合计 总计 合計"
)
_OTHER = _any_of(
    "price cost zip zipcode postcode phone country city comment remark text summary tag url uri "
    "link runtime duration budget director author publisher preis prix "
    "height length width size temperature temp pressure"
)
_OF = "(?:de|del|do|du|of)?"
_RANGE = "(?:outof|[01]to)(?:5|10|100)|[01]10"


def _thing(noun: str) -> str:
    return rf"(?:{_ID}{_OF})?{noun}s?{_ID}{{0,2}}"


# The first that fits a whole name decides. One that fits only its last words is `POSSIBLE`.
_PATTERNS = [
    ("summary", EXACT, rf"(?:grand|row|column|overall)?{_SUMMARY}(?:{_RATING}s?)?"),
    ("summary", EXACT, rf"{_RATING}s?(?:{_SUMMARY}|count)|(?:n|num|number){_OF}{_RATING}s?"),
    ("user", EXACT, _thing(_USER)),
    ("item", EXACT, _thing(_ITEM)),
    ("user", LIKELY, rf"{_USER}{_NAME}|{_NAME}{_OF}{_USER}|authorid|email(?:address)?"),
    ("user", LIKELY, rf"(?:patron|guest|subscriber|attendee){_ID}"),
    ("title", EXACT, rf"{_ITEM}?{_TITLE}s?|{_ITEM}{_NAME}|{_NAME}{_OF}{_ITEM}"),
    ("title", LIKELY, rf"{_ITEM}{_DESCRIPTION}"),
    ("item", POSSIBLE, _thing(_any_of("barcode ean upc part"))),
    ("description", EXACT, _DESCRIPTION),
    (
        "rating",
        EXACT,
        rf"(?:my|your|star|review|{_USER}|{_ITEM})?ratings?(?:float|val|value|{_RANGE})?",
    ),
    ("rating", LIKELY, rf"(?:my|your|review|{_USER}|{_ITEM})?{_RATING}s?(?:{_RANGE})?"),
    ("rating", POSSIBLE, r"note|vote|value|mark|points|liked?|preference|label"),
    ("count", LIKELY, rf"(?:n|num)?{_COUNT}s?(?:count|played)?"),
    ("trait", EXACT, r".*(?:release|birth|publi).*(?:date|time)|dateof(?:birth|release|publ).*"),
    ("time", EXACT, rf"{_TIME}{{1,2}}(?:at|on|utc|ms|float|added|reviewed|watched)?"),
    ("surname", LIKELY, rf"(?:your|{_USER})?{_SURNAME}|lname"),
    ("name", LIKELY, rf"(?:your)?(?:first|given|full)?{_NAME}|{_USER}firstname|fname"),
    ("genres", EXACT, r"genres?|generos?|category|categories|kategorie|жанры?|类型|ジャンル"),
    ("index", EXACT, rf"(?:row)?{_ID}|row|unnamed\d+|indexlevel\d"),
    (
        "trait",
        EXACT,
        rf"(?:your|school|birth|release)?{_TRAIT}(?:group|ofbirth|ofstudy)?|gradelevel",
    ),
    ("other", EXACT, rf"(?:min|max)?{_OTHER}s?(?:min|max)?"),
]
_COMPILED = [(role, rank, re.compile(pattern)) for role, rank, pattern in _PATTERNS]
_INITIALS = {"u": "user", "i": "item", "r": "rating"}
_LONGEST_NAME = 200
_IDS_LOOKED_AT = 200
_ITEM_ID = re.compile(r"B0[\dA-Z]{8}|0\d{9}|\d{9}X|tt\d{7,}|.+ \((19|20)\d\d\)")
"""An ASIN, an ISBN, an id of IMDb, or a title with its year."""
_MEASURED = re.compile(r"\((in )?([cmk]?m|[mk]?g|m?[ls]|min|seconds|kcal|lbs?|°[CF]|[€$£])\)$")
"""A rating has no unit."""
_MADE_UP = re.compile(r"(?i)(_c|v|x|col(umn)? ?|field ?)?\d|")


class Meaning(NamedTuple):
    role: str = ""
    rank: int = 0

    @property
    def sure_role(self) -> str:
        return self.role if self.rank > POSSIBLE else ""


def meaning(name: str) -> Meaning:
    """The role of a column with this name, and how sure that is. A remark in brackets is passed."""
    return _meaning(name[:_LONGEST_NAME])


@lru_cache(maxsize=LIMITS.columns)  # each name of a wide table is asked about several times
def _meaning(name: str) -> Meaning:
    words = _words(re.sub(r"(?<=.)[(\[].*", "", name))
    if name in _INITIALS:
        return Meaning(_INITIALS[name], POSSIBLE)
    if name.endswith("?") and len(words) > 2:  # a form's question is about what it names first
        for role in map(sure_role, words):
            if role in ("user", "item", "title", "rating"):
                return Meaning(role, POSSIBLE)
    for start in range(len(words)):
        ending = "".join(words[start:])
        for role, rank, pattern in _COMPILED:
            if pattern.fullmatch(ending):
                return Meaning(role, POSSIBLE if start else rank)
    return Meaning("other", LIKELY) if _MEASURED.search(name) else Meaning()


def sure_role(name: str) -> str:
    return meaning(name).sure_role


def first_role(name: str) -> str:
    """The role of the first word, as in "User 12"."""
    return sure_role(re.sub(r"\d+$", "", "".join(_words(name[:_LONGEST_NAME])[:1])))


def is_a_total(name: str) -> bool:
    """As "Total rows" is. Min and Max may be people."""
    return first_role(name) == "summary" and not re.match(rf"(?i)({ALSO_PEOPLE})", name)


def side_shown(ids: list[str]) -> str:
    """The side that nearly all of these ids look like, as User12 does; else nothing."""
    few = sorted(filter(None, ids))[:: len(ids) // _IDS_LOOKED_AT + 1]
    sides = [
        "item" if _ITEM_ID.fullmatch(one) else first_role(one) if one[-1].isdigit() else ""
        for one in few
    ]
    return next((side for side in ("user", "item") if sides.count(side) > 0.9 * len(few)), "")


def names_both_sides(roles: Iterable[str]) -> bool:
    found = set(roles)
    return bool(found & {"user", "name"} and found & {"item", "title"})


def says_nothing(name: str) -> bool:
    """No name, or one that a program made up, such as V1 or _c0."""
    return bool(_MADE_UP.fullmatch(name))
