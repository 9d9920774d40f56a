r"""Markdown as JupyterLab reads it: the maths is set aside first, and the rest is CommonMark.

mdit-py-plugins' dollarmath looks for maths after the blocks are parsed. So it cuts $P(a|b)$ in a
table at the bar, and misses maths inside <details>, as well as \\(x\\) and \begin{aligned}.
"""

import re

from markdown_it import MarkdownIt
from markupsafe import escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from minibpe.views.draw import Html, tag

CODE_OR_MATHS = re.compile(
    r"""
      (?P<fence>```+|~~~+) .*? (?P=fence)
    | (?P<ticks>`+) (?:(?!\n\n).)+? (?P=ticks)
    | \\\$
    | \$\$ (?P<display>.+?) \$\$
    | \$ (?P<inline>(?:\\.|(?!\n\n)[^$\\])+) \$
    | \\\\\[ (?P<brackets>.+?) \\\\\]
    | \\\\\( (?P<parentheses>.+?) \\\\\)
    | (?P<environment>\\begin\{(?P<name>[A-Za-z]+\*?)\} .*? \\end\{(?P=name)\})
    """,
    re.VERBOSE | re.DOTALL,
)
PLACEHOLDER = r"@@maths\d+@@"
MATHS_IN_HTML = re.compile(r"\$\$(.+?)\$\$|\\\[(.+?)\\\]|(?<!\\)\$([^$]+)\$|\\\((.+?)\\\)")


def markdown_html(source: str) -> Html:
    r"""Each formula is left in a span, for MathJax to typeset in the browser.

    >>> print(markdown_html("$a*b*c$ and `$d$`"), end="")
    <p><span class="maths">\(a*b*c\)</span> and <code>$d$</code></p>
    """
    typeset, as_written = {}, {}

    def set_aside(found: re.Match[str]) -> str:
        inline = found["inline"] or found["parentheses"]
        display = found["display"] or found["brackets"] or found["environment"]
        if not inline and not display:
            return found[0]
        placeholder = f"@@maths{found.start()}@@"
        typeset[placeholder] = formula(inline, display)
        as_written[placeholder] = escape(found[0])
        return placeholder

    def put_back(found: re.Match[str]) -> str:
        forms = as_written if found["verbatim"] else typeset
        return re.sub(PLACEHOLDER, lambda name: forms.get(name[0], name[0]), found[0])

    parser = MarkdownIt("commonmark", {"highlight": fenced_html}).enable(["table", "strikethrough"])
    html = parser.render(CODE_OR_MATHS.sub(set_aside, source))
    return Html(re.sub(rf"(?s)(?P<verbatim><code.*?</code>|<[^>]*>)|{PLACEHOLDER}", put_back, html))


def mark_maths(text: str) -> Html:
    """The same for plain text, such as a cell of a pandas table."""
    html, end = Html(), 0
    for found in MATHS_IN_HTML.finditer(text):
        html += text[end : found.start()] + formula(found[3] or found[4], found[1] or found[2])
        end = found.end()
    return html + text[end:]


def formula(inline: str | None, display: str | None) -> Html:
    tex = rf"\({inline}\)" if inline else rf"\[{display}\]"
    return tag("span", escape(tex), class_="maths")


def fenced_html(code: str, language: str, attributes: str) -> str:
    return python_html(code) if language == "python" else ""


def python_html(source: str) -> str:
    return highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip()
