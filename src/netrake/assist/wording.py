"""The library's messages name flags and commands. For someone with no terminal, these become a form's own names."""

import re
from functools import cache

from netrake.settings import Setting, described

_PHRASES = {
    r"resume with --retry-failed": "press “Ask again for what failed”, under Not taken",
    r"see what it got with `netrake recipe try JOB`": "see what it got under Recipe",
    r"`netrake download` takes it": "a job for files takes it",
    r"Use `netrake download`": "Choose Files",
    r"take that --exclude pattern out of job\.toml, then resume": "take that pattern out of --exclude, under Settings",
    r"[,.]? ?To go on(?: all the same)?, give --accept \S+": ".",
    r"Save it with `netrake recipe key \S+`, or set \w+": "Enter it below",
    r"Save a valid key with `netrake recipe key \S+`(?: and `netrake recipe key \S+`)*": "Enter a valid key",
    r"Watch it with `netrake status [^`]+`, or stop that run first": "Wait for it, or press Stop",
    r"Finish it first with `netrake resume [^`]+`": "Press Resume to finish it first",
    r"`netrake learn` works out fields from values that you see, for `replay`": "Click your own together under Fields",
    r" `netrake replay` adds them\.": "",
    r"Give it to `netrake replay [^`]+`, which .* then resume": "Change it under Settings",
    r"(?<=new job) with another -o": "",
    r"(?<=start again) with another -o": " as a new job",
    r"give another folder with -o": "give another folder as --output",
    r"^-o names": "--output names",
    r"use --from \S.*\.$": "give it as a list.",
    r"use --from\.": "give it as a list.",
}
# Not inside an address or a quotation, which are the user's or the site's own words.
_FLAG = re.compile(r"""(?<![^\s(])(--[a-z]+(?:-[a-z]+)*)(?![\w/=-])( '[^']*'| (?!\(|--)[^\s;)]*[^\s;).,])?""")


def label_of(setting: Setting) -> str:
    return setting.flag[2:].replace("-", " ").capitalize()


def in_form_words(message: str) -> str:
    """`resume with --scope host` gives `resume with “Scope: host”`."""
    for phrase, words in _PHRASES.items():
        message = re.sub(phrase, words, message)
    return _FLAG.sub(_named, message)


@cache
def _by_flag() -> dict[str, Setting]:
    return {setting.flag: setting for setting in described().values()}


def _named(found: re.Match[str]) -> str:
    flag, after = found[1], found[2] or ""
    if not (setting := _by_flag().get(flag)):
        switch = _by_flag().get(flag.replace("--no-", "--", 1))
        return f"“{label_of(switch)}” off{after}" if switch else found[0]
    word = after.strip()
    if setting.about.value and word == setting.about.value:
        return f"“{label_of(setting)}”"
    if setting.about.value and (word in (*setting.choices, "unlimited") or re.search(r"^[\d']|[*/]", word)):
        return "“{}: {}”".format(label_of(setting), word.strip("'"))
    return f"“{label_of(setting)}”{after}"
