"""Text made fit for a page. Each function gives plain strings, which the templates escape."""

import io
import keyword
import re
import tokenize
from collections.abc import Iterator
from itertools import accumulate

from gnnrepro.model.plain_text import without_controls
from gnnrepro.runner.processes import redact

_TOKEN_CLASSES = {tokenize.COMMENT: "comment", tokenize.STRING: "string", tokenize.NUMBER: "number"}


def excerpt(message: str, limit: int = 4000) -> str:
    """The site is published, so a credential in a library's message is masked."""
    cleaned = redact(without_controls(message[: limit + 1000]))
    return cleaned if len(cleaned) <= limit else cleaned[:limit] + "\N{HORIZONTAL ELLIPSIS}"


def first_line(message: str) -> str:
    return excerpt(message.partition("\n")[0], 200)


def prose_parts(prose: str) -> Iterator[tuple[str, str, str]]:
    """A record's prose as (words, code, reference), of which one is not empty. Code is what it puts in backticks."""
    for found in re.finditer(r"`([^`]+)`|\b([\w-]+/[\w.-]+#\d+)|([\w-]+|.)", prose, re.DOTALL):
        yield found[3] or "", found[1] or "", found[2] or ""


def source_parts(source: str) -> Iterator[tuple[str, str]]:
    """Python as (class, text), with "" for what is not coloured. Joined, the texts are the source."""
    starts = [0, *accumulate(map(len, io.StringIO(source)))]
    done = 0
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        is_keyword = token.type == tokenize.NAME and keyword.iskeyword(token.string)
        if style := "keyword" if is_keyword else _TOKEN_CLASSES.get(token.type):
            start = starts[token.start[0] - 1] + token.start[1]
            yield "", source[done:start]
            yield style, token.string
            done = start + len(token.string)
    yield "", source[done:]
