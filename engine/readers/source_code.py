"""Tells style sheets and scripts from conversations.

Code is full of words that head a sheet's columns, such as `body` and `text`, and of words before a colon.
"""

import re

_SAMPLE_CHARACTERS, _SAMPLE_LINES, _LINE_CHARACTERS = 50_000, 200, 300

_COMMENT = re.compile(
    r"/\*.*?(?:\*/|\Z)|^[ \t]*r?(\"\"\"|''').*?(?:\1|\Z)|^[ \t]*(?://|#(?![\w-]))[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_SELECTOR = r"(?:,\s*|[\w.#*@>+~ )-]|:[\w:(-]|\([^()\n]*\)|\[[^\]\n]*\])++"
_STYLE_RULE = re.compile(rf"{_SELECTOR}\s*\{{\s*(?:[\w-]+\s*:|\}}|{_SELECTOR}\{{)", re.ASCII)
_STATEMENT = re.compile(
    r"""
    (?:const|let|var)\s+(?:[\w$]+\s*[=;]|[{\[]) | ['"]use\ strict | @(?:import|charset|use)\ ?['"u]
    | from\ [\w.]+\ import\  | import\ [\w.]+(?:,\ [\w.]+|\ as\ \w+)*$ | import\b.*?from\s*['"] | import\s*[{*'"]
    | export\s*(?:[{*]|default\b|const\b) | [(!;]*(?:export\ )?(?:async\ )?(?:def|function)\b[\ \w$*]*\(
    | class\ \w+(?:\(.*\))?:$ | [\w$.]+\ [+-]?=\ \S | [\w$.]+\ ?\(.*(?:\);|\{)$
    """,
    re.VERBOSE | re.ASCII,
)
# A message can end like this too, so it counts only in a text that opens with code.
_LINE_END = re.compile(r"[{}()\[\];,:]$")
# Minified code has few lines, but these stand all over them.
_MINIFIED = re.compile(r"\)\{|=>|;\}|\{[a-z-]+:")


def is_source_code(head: str) -> bool:
    """Return whether a text opens with code and goes on with it.

    A chat or a sheet opens with somebody's words or with headings, however much code its messages quote.
    """
    code = _COMMENT.sub("", head[:_SAMPLE_CHARACTERS]).strip()
    lines = [line.strip() for line in code.splitlines() if line.strip()][:_SAMPLE_LINES]
    statements = [bool(_STATEMENT.match(line[:_LINE_CHARACTERS])) for line in lines]
    if not (any(statements[:1]) or _STYLE_RULE.match(code)):
        return False
    coded = sum(
        is_one or bool(_LINE_END.search(line)) for is_one, line in zip(statements, lines, strict=True)
    )
    return 3 * coded > len(lines) or len(_MINIFIED.findall(code)) >= len(lines)
