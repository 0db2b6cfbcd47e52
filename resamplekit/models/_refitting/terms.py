"""A formula's terms as a paper writes them."""

import re

_LEVEL = re.compile(
    r"(?:C\((?P<coded>[^,()]+)(?:,.*?)?\)|(?P<plain>[^:\[\]]+))\[(?:T\.)?(?P<level>[^\]]*)\]"
)
_QUOTED = re.compile(r"""Q\(["'](.*?)["']\)""")
_IDENTITY = re.compile(r"\bI\(([^()]*)\)")
_LOGARITHM = re.compile(r"(?:np\.|numpy\.)?log\(([^()]*)\)")


def term_text(name: str) -> str:
    """Such as "sex = male × log age" for ``C(sex)[T.male]:np.log(age)``."""
    text = _QUOTED.sub(r"\1", name)
    text = _LEVEL.sub(lambda found: f"{found['coded'] or found['plain']} = {found['level']}", text)
    text = _IDENTITY.sub(r"\1", _LOGARITHM.sub(r"log \1", text))
    return text.replace("np.", "").replace(" ** ", "^").replace(":", " × ")


def without_logarithm(name: str) -> str:
    """What the term is the natural logarithm of, or ""."""
    found = _LOGARITHM.fullmatch(name)
    return term_text(found[1]) if found else ""
