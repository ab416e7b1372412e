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
    sentence = SENTENCES[problem.code]
    if callable(sentence):
        return sentence(problem)
    return _(sentence).format_map({name: _worded(detail) for name, detail in problem.details.items()})


def describe_error(error: InputError) -> str:
    return "\n".join(dict.fromkeys(map(describe, error.problems)))
