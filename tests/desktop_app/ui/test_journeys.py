"""Each template's day, from the start screen to a PDF, by clicks and typing."""

import pandas as pd
import pytest
from pypdf import PdfReader

from desktop_app.resources import resource

POPULATION = "Who or what should the answer apply to?"


def own_copy(tmp_path, example, name="results.csv", which=0):
    """The example's table as the analyst's own file, with no protocol beside it."""
    pd.read_csv(sorted(resource("examples", example).glob("*.csv"))[which]).to_csv(
        tmp_path / name, index=False, lineterminator="\r\n"
    )
    return tmp_path / name


def first_page(analyst, tmp_path):
    analyst.click("Export the PDF…", tmp_path / "report.pdf")
    return " ".join(PdfReader(tmp_path / "report.pdf").pages[0].extract_text().split())


def state_the_question(analyst):
    analyst.click("Continue")
    analyst.type(POPULATION, "Our own athletes")


def finish(analyst, tmp_path, record_property):
    analyst.click("Continue to Freeze and open")
    analyst.freeze_and_open()
    page = first_page(analyst, tmp_path)
    record_property("clicks", analyst.clicks)
    assert "Confirmatory" in page
    assert analyst.clicks <= 15
    return page


@pytest.mark.parametrize("example", ["compare", "agreement", "rated", "target"])
def test_an_example_ends_in_a_pdf_and_reopens_as_it_was(analyst, tmp_path, example):
    analyst.click(f"example-{example}")
    analyst.click("Continue")
    analyst.click("Continue to Freeze and open")
    analyst.freeze_and_open()
    seen, findings = analyst.text(), analyst.session.findings
    assert findings.results.comparisons[0].verdict == "supported"
    assert "Confirmatory" in first_page(analyst, tmp_path)
    name = analyst.session.path.stem
    analyst.restart()
    analyst.click(name)
    assert (analyst.text(), analyst.session.findings.results) == (seen, findings.results)
    assert len(analyst.session.history.openings) == 1


def test_compare_systems(analyst, tmp_path, record_property):
    analyst.drop(own_copy(tmp_path, "compare"))
    state_the_question(analyst)
    analyst.tab("Scores")
    analyst.choose("scores.0.positive", "valid")
    assert "Accuracy is higher for v2 than for v1" in finish(analyst, tmp_path, record_property)
    analyst.tab("Missing results")
    assert "Timed out | Clip longer than 30 s | 36" in analyst.text()
    analyst.tab("Findings")
    analyst.click_row("Hypotheses", 0)
    analyst.tab("Where they disagree")
    assert "fault" in analyst.text()


def test_agreement_with_a_reference(analyst, tmp_path, record_property):
    analyst.drop(own_copy(tmp_path, "agreement"))
    assert "14 athletes, 42 sessions, 168 attempts" in analyst.text()
    state_the_question(analyst)
    assert "Bias is 0.81" in finish(analyst, tmp_path, record_property)
    analyst.tab("Plots")
    assert "Bland-Altman plot" in analyst.text()


def test_rated_cases_are_agreed_before_any_rating_exists(analyst, tmp_path, record_property):
    analyst.click("template-rated")
    analyst.click("Continue without data")
    analyst.type(POPULATION, "Coach cases")
    analyst.tab("Hypotheses")
    analyst.click("Add a hypothesis")
    analyst.type("hypotheses.0.system", "v2")
    analyst.type("hypotheses.0.baseline", "v1")
    analyst.click("Continue to Freeze and open")
    analyst.click("No, they are unseen")
    analyst.click("Freeze")
    analyst.click("Save a blank sheet…", tmp_path / "sheet.csv")
    sheet = pd.read_csv(tmp_path / "sheet.csv", encoding="utf-8-sig")
    ratings = pd.read_csv(own_copy(tmp_path, "rated")).rename(columns={"version": "system", "coach": "rater"})
    ratings[sheet.columns].to_csv(tmp_path / "sheet.csv", index=False)
    analyst.drop(tmp_path / "sheet.csv")
    analyst.go("freeze")
    analyst.click("Open the test")
    page = first_page(analyst, tmp_path)
    record_property("clicks", analyst.clicks)
    assert ("Confirmatory" in page, "v2 is better than v1" in page, "300 units in 300 clusters" in page) == (True,) * 3
    analyst.tab("Raters")
    assert "Agreement among raters" in analyst.text()


def test_one_score_against_a_target(analyst, tmp_path, record_property):
    analyst.drop(own_copy(tmp_path, "target"))
    state_the_question(analyst)
    analyst.tab("Hypotheses")
    analyst.click("Add a hypothesis")
    analyst.type("hypotheses.0.target", "0,75")
    assert "Success rate is better than the target of 0.75" in finish(analyst, tmp_path, record_property)


def test_thin_groups_are_foreseen_and_say_what_they_lack(analyst, tmp_path):
    analyst.drop(own_copy(tmp_path, "target"))
    state_the_question(analyst)
    analyst.tab("Groups")
    analyst.click("Add groups")
    analyst.choose("groups.0.column", "age_group")
    analyst.tab("Support")
    assert "Youth" in analyst.text()
    analyst.go("freeze")
    analyst.freeze_and_open()
    analyst.tab("Groups")
    assert "found 87 units in 3 clusters; needs at least 10 units in 5 clusters" in analyst.text()


def test_repeated_runs(analyst, tmp_path, record_property):
    analyst.drop(own_copy(tmp_path, "runs", "first.csv"))
    state_the_question(analyst)
    analyst.tab("Runs")
    analyst.choose("runs.comparison", "Paired: prompt by prompt")
    analyst.click("Continue to Freeze and open")
    analyst.click("Freeze")
    analyst.click("Log the run")
    before = analyst.clicks
    analyst.drop(own_copy(tmp_path, "runs", "third.csv", 2))
    assert analyst.clicks == before
    assert "more than chance explains" in analyst.text()
    analyst.drop(tmp_path / "third.csv")
    assert "logged already" in analyst.text()
    assert "Monitoring" in first_page(analyst, tmp_path)
    record_property("clicks", analyst.clicks)

    pd.read_csv(tmp_path / "third.csv").assign(score=lambda rows: rows["score"] - 1).to_csv(
        tmp_path / "fixed.csv", index=False
    )
    analyst.drop(tmp_path / "fixed.csv")
    analyst.type("Why did the data change?", "Wrong rubric")
    analyst.click("Log the run")
    analyst.tab("Evidence")
    assert "Wrong rubric" in analyst.text()

    analyst.drop(own_copy(tmp_path, "runs", "new prompts.csv", 6))
    analyst.click("Take the plan from the data")
    analyst.type("Why does the protocol change?", "Four new prompts")
    analyst.click("Amend and freeze")
    analyst.click("Log the run")
    assert [delta.panel_changed for delta in analyst.session.findings.results.run_deltas] == [False, True]


def test_athletes_measured_again_are_tracked_with_runs_named_after_their_files(analyst, tmp_path):
    rows = pd.read_csv(own_copy(tmp_path, "agreement"))[["athlete", "session", "attempt", "plate_cm"]]
    for session, name in ((1, "March"), (2, "May")):
        rows[rows["session"] == session].drop(columns="session").to_csv(tmp_path / f"{name}.csv", index=False)
    analyst.drop(tmp_path / "March.csv")
    state_the_question(analyst)
    analyst.tab("Runs")
    analyst.click("The same measurement is repeated over time")
    analyst.go("freeze")
    analyst.click("Name each run after its file")
    analyst.click("Freeze")
    analyst.click("Log the run")
    analyst.drop(tmp_path / "May.csv")
    (delta,) = analyst.session.findings.results.run_deltas
    means = rows.groupby("session")["plate_cm"].mean()
    assert (delta.run, delta.inferential, delta.estimate) == ("May", True, pytest.approx(means[2] - means[1]))


def test_the_runs_example_shows_its_story_and_any_two_runs(analyst):
    analyst.click("example-runs")
    assert "From Week 2 to Week 3, AVS changed by" in analyst.text()
    assert "The evidence level of Week 5 is Low" in analyst.text()
    analyst.tab("Any two runs")
    analyst.choose("Earlier run", "Week 1")
    analyst.click("Compare")
    assert "descriptive only" in analyst.text()


def test_free_throws(analyst, tmp_path, shared_data, record_property):
    analyst.drop(shared_data / "nba_free_throws.csv")
    state_the_question(analyst)
    assert "Success rate is 0.785" in finish(analyst, tmp_path, record_property)
    (score,) = analyst.session.findings.results.scores
    assert (round(score.estimate, 6), round(score.se, 6), score.units, score.clusters) == (
        0.785324,
        0.021237,
        3475,
        296,
    )


@pytest.mark.parametrize(
    ("name", "units", "clusters"), [("nba_forecasts", 342, 342), ("figure_skating_goe", 2144, 107)]
)
def test_a_wide_table_is_turned_into_rows_in_one_click(
    analyst, tmp_path, shared_data, record_property, name, units, clusters
):
    analyst.drop(shared_data / f"{name}.csv")
    analyst.click("Turn them into rows")
    state_the_question(analyst)
    finish(analyst, tmp_path, record_property)
    assert {(score.units, score.clusters) for score in analyst.session.findings.results.scores} == {(units, clusters)}


def test_two_language_models(analyst, tmp_path, shared_data, record_property):
    analyst.drop(shared_data / "llm_bluffbench.csv")
    state_the_question(analyst)
    assert "The difference is" in finish(analyst, tmp_path, record_property)
    (comparison,) = analyst.session.findings.results.comparisons
    assert (comparison.units, comparison.clusters) == (72, 24)
    analyst.tab("Explore")
    analyst.click("Compare")
    assert "Exploratory: the protocol does not declare this comparison" in analyst.text()
    assert len(analyst.session.history.openings) == 1
