"""Mark the Chinese in a page of another language, for screen readers and for the choice of font."""

import regex
from markupsafe import Markup

from minibpe.support.language import current_language

LETTER = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
RUN = regex.compile(rf"({LETTER}(?:{LETTER}|[ー，。、！？：；])*)")
KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")  # Japanese shares the Han characters
# Not draw.tag: the worksheet comes this way, and must work where the views are not installed.
MARKED = Markup('<span lang="{}">{}</span>')


def mark_chinese(text: str) -> Markup:
    """
    >>> print(mark_chinese("蘋果 < りんご"))
    <span lang="zh">蘋果</span> &lt; <span lang="ja">りんご</span>
    """
    parts: list[str] = RUN.split(text)
    for index in range(1, len(parts), 2):
        language = "ja" if KANA.search(parts[index]) else "zh"
        if not current_language().startswith(language):
            parts[index] = MARKED.format(language, parts[index])
    return Markup().join(parts)
