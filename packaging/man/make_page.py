#!/usr/bin/env python3
"""Writes a man page whose commands and options are those that the program's --help gives.

Usage: make_page.py PROGRAM VERSION TEMPLATE OUTPUT.gz
"""

import gzip
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HELP_COLUMN = 30  # CLI11's.

Entry = tuple[str, str]  # A term, and what it means.


@dataclass
class Command:
    usage: str
    purpose: str
    entries: list[Entry]


def sections_of(help_text: str) -> dict[str, list[Entry]]:
    sections: dict[str, list[Entry]] = {}
    for heading, body in re.findall(r"^(\w+):\n((?: .*\n)+)", help_text, re.MULTILINE):
        # After a long term, the meaning is on the next line.
        for line, next_line in re.findall(r"^  (\S.*)\n((?:   .*\n)*)", body, re.MULTILINE):
            term, meaning = (line, next_line) if next_line else (line[: HELP_COLUMN - 2], line[HELP_COLUMN - 2 :])
            sections.setdefault(heading.lower(), []).append((term.strip(), " ".join(meaning.split())))
    return sections


def option(term: str, meaning: str) -> Entry:
    name, _, rest = term.partition(" ")
    value = re.split(r"\s*(?:Excludes:|Needs:|REQUIRED|\.\.\.| in \[| \[)", rest)[0]
    value = re.sub(r"^\w+:\{(.*)\}$", lambda choices: choices[1].replace(",", "|"), value)
    value = re.sub(r"^U?INT\b.*", "N", value)
    return f"{name} {value}".strip(), meaning + (". Required" if "REQUIRED" in rest else "")


def commands_of(words: list[str]) -> Iterator[Command]:
    text = subprocess.run([*words, "--help"], check=True, stdout=subprocess.PIPE, text=True).stdout
    sections = sections_of(text)
    for name, _ in sections.get("subcommands", []):
        yield from commands_of([*words, name])
    if "subcommands" not in sections:
        purpose, usage = text.split("Usage: ")
        entries = [(term.split()[0], meaning) for term, meaning in sections.get("positionals", []) if meaning]
        entries += [option(*entry) for entry in sections["options"]]
        yield Command(usage.splitlines()[0], purpose.strip(), entries)


def escaped(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def listed(entries: list[Entry]) -> str:
    return "".join(f".TP\n\\fB{escaped(term)}\\fR\n{escaped(meaning)}.\n" for term, meaning in entries)


def main(program: str, version: str, template: str, output: str) -> None:
    commands = list(commands_of([program]))
    common = [entry for entry in commands[0].entries if all(entry in other.entries for other in commands)]
    body = ".SH COMMANDS\n"
    for command in commands:
        own = [entry for entry in command.entries if entry not in common]
        body += f'.SS "{escaped(command.usage)}"\n{escaped(command.purpose)}.\n{listed(own)}'
    body += ".SH OPTIONS\nEvery command takes these, after its name.\n" + listed(common)
    page = Path(template).read_text().replace("@VERSION@", version).replace("@COMMANDS@\n", body)
    Path(output).write_bytes(gzip.compress(page.encode(), mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
