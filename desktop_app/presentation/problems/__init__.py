"""The sentence for every coded problem, note and shortfall."""

from desktop_app.presentation.language import _
from desktop_app.presentation.numbers import count, listing, plain
from desktop_app.presentation.problems import engine, importing, project
from stats_engine.problems import Detail, InputError, Problem

SENTENCES = engine.SENTENCES | importing.SENTENCES | project.SENTENCES


def _worded(detail: Detail) -> str:
    match detail:
        case str():
            return detail
        case int():
            return count(detail)
        case float():
            return plain(detail)
    return listing(detail)


def describe(problem: Problem) -> str:
    """The cause and the remedy. A sentence is a template over the problem's details, or a function of the problem."""
    sentence, details = SENTENCES.get(problem.code, problem.code), problem.details
    if callable(sentence):
        text = sentence(problem)
    else:
        text = _(sentence).format_map({name: _worded(detail) for name, detail in details.items()})
    if "at_line" in details:
        return _("{file}, row {row}: {problem}").format(file=details["at_file"], row=details["at_line"], problem=text)
    if "at_key" in details:
        return f"{details['at_file']}, {details['at_key']}: {text}"
    return text


def describe_error(error: InputError) -> str:
    return "\n".join(dict.fromkeys(map(describe, error.problems)))
