"""CSV and TSV as people, Windows and spreadsheets save them."""

import hashlib

import pytest

from desktop_app.importing import answers, locate, read_dataset
from desktop_app.importing.recipe import Recipe
from stats_engine.progress import Cancelled

HEADER = "athlete,club,attempt,height"
NAMES = ["José Muñoz", "João", "007", "NA"]


def rows(count):
    return [f"{NAMES[n % 4]},Club {n % 3},{n + 1},{0.25 + n % 7 / 8}" for n in range(count)]


def spanish(text):
    return text.replace(",", ";").replace(".", ",")


SAVED = {
    "as it is": lambda text: text,
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "cp1252": lambda text: spanish(text).encode("cp1252"),
    "UTF-16 with tabs": lambda text: text.replace(",", "\t").encode("utf-16"),
    "bars": lambda text: text.replace(",", "|"),
    "decimal commas": spanish,
    "sep line": lambda text: "sep=;\n" + spanish(text),
    "all quoted": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()),
    "spaces and quotes": lambda text: "".join('"' + line.replace(",", '" , "') + '"\n' for line in text.splitlines()),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "trailing separators": lambda text: text.replace("\n", ",\n") + ",,,,\n,,,,\n",
    "trailing separators below the header": lambda text: text.replace("5\n", "5,\n"),
    "title": lambda text: "Jump tests, spring,,,\n,,,\n" + text,
    "title over semicolons": lambda text: "Saltos, primavera, 2026\n\n" + spanish(text),
    "device details": lambda text: "Device,Plate 9\nRate,1000,Hz\nOperator,Ana,Lab 2\n\n" + text,
    "comments": lambda text: "# Exported: 2026-03-02\n# By: a, b, c, d\n" + text,
    "group names": lambda text: "Who,,What,\n" + text,
    "units": lambda text: text.replace("\n", "\n,,n,m\n", 1),
    "units in brackets": lambda text: text.replace("\n", "\n[-],[-],[-],[m]\n", 1),
    "blank lines": lambda text: text.replace("\n007", "\n\n007"),
    "lines of spaces": lambda text: text.replace("\n007", "\n  \n007"),
    "total": lambda text: text + "Total,,78,7.5\n",
    "summary rows": lambda text: text + "\nMédia,,,0.6\nSD,,,0.2\n",
    "subtotals": lambda text: text.replace("\nNA", "\nSubtotal,,,1.5\nNA"),
    "remark below": lambda text: text + "\nSource: club records\n",
    "code fence": lambda text: f"```csv\n{text}```\n",
    "header repeated": lambda text: text.replace("\nNA,Club 0,4,", f"\n{HEADER}\nNA,Club 0,4,"),
    "a name over two lines": lambda text: "Title\r\n\r\n" + text.replace("club", '"club\n"', 1),
    "Markdown table": lambda text: text.replace(",", " | ").replace("\n", "\n---|---|--:|--:\n", 1),
    "guarded zeros": lambda text: text.replace("\n007", '\n="007"'),
    "offset": lambda text: ",,,,\n" + "".join(f",{line}\n" for line in text.splitlines()),
}


@pytest.mark.parametrize("count", [12, 400])
@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_table(desk, way, count):
    dataset = desk.read(SAVED[way]("\n".join([HEADER, *rows(count), ""])))
    assert [column.name for column in dataset.info.columns] == HEADER.split(",")
    assert desk.names(dataset, "athlete") == NAMES * (count // 4)
    assert desk.values(dataset, "height") == [0.25 + n % 7 / 8 for n in range(count)]


def test_a_clean_file_has_no_notices_and_is_recorded_by_name_and_hash(desk):
    info = desk.read("id,x\na,1\nb,2\n").info
    assert info.notices == ()
    assert [(s.name, s.sha256, s.rows) for s in info.sources] == [
        ("data.csv", hashlib.sha256(b"id,x\na,1\nb,2\n").hexdigest(), 2)
    ]


def test_every_row_left_out_is_counted_with_its_digits_masked(desk):
    dataset = desk.read("Test 7,,\nid,club,x\n,,cm\na,A,31\n\nb,B,42\nTotal,,73\n")
    notices = desk.notices(dataset)
    assert {code: details["lines"] for code, details in notices.items()} == {
        "title_rows": ("1",),
        "units_row": ("3",),
        "blank_rows": ("5",),
        "total_rows": ("7",),
    }
    assert notices["total_rows"]["shown"] == ("Total | 99",)
    assert locate(dataset, 1) == ("data.csv", 6)


@pytest.mark.parametrize("count", [5, 400])
def test_lines_are_counted_through_cells_that_span_several(desk, count):
    dataset = desk.read("\n".join([HEADER, *rows(count), '"two\nlines",c,1,1', "", "last,c,1,1"]))
    assert desk.names(dataset, "athlete")[-2:] == ["two lines", "last"]
    assert locate(dataset, count + 1) == ("data.csv", count + 5)


def test_an_accent_far_down_a_file_decides_its_encoding(desk):
    text = "id,x\n" + "plain ascii name,1\n" * 20_000 + "Conceição,2\n"
    assert desk.names(desk.read(text.encode("cp1252")), "id")[-1] == "Conceição"


def test_another_encoding_can_be_named(desk):
    content = "id,x\nŁukasz,1\nb,2\n".encode("cp1250")
    assert desk.names(desk.read(content, encoding="cp1250"), "id")[0] == "Łukasz"
    assert desk.refusal(content, encoding="utf-8").code == "wrong_encoding"


def test_one_column_of_decimal_commas_is_one_column(desk):
    assert desk.values(desk.read("height\n0,435\n0,5\n1\n"), "height") == [0.435, 0.5, 1]


@pytest.mark.parametrize(
    ("text", "first_column"),
    [
        ("id,time\nA,DNF\nB,10.2\nC,10.4\nD,9.9\n", ["A", "B", "C", "D"]),
        ("id,time\nA,NA\nB,10.2\nC,10.4\n", ["A", "B", "C"]),
        ("id,1,2,3\nA,5,6,7\nB,1,2,3\n", ["A", "B"]),
        ("id,2026-03-02,2026-03-09\nA,5,6\nB,1,2\n", ["A", "B"]),
        ("id,label\nA,yes\n\nB,no\nC,no\nD,no\n", ["A", "B", "C", "D"]),
        ("id,,label\nA,x,yes\n\nB,y,no\nC,z,no\nD,z,no\n", ["A", "B", "C", "D"]),
        ("id,x\nAlta,1\nMedia,2\nBaja,3\nAlta,4\nMedia,5\n", ["Alta", "Media", "Baja", "Alta", "Media"]),
        ("id,club,x\nAna,A,1\nMax,B,\nEva,A,3\n", ["Ana", "Max", "Eva"]),
        ("id,x\nAna,1\nMax,\nEva,3\n", ["Ana", "Max", "Eva"]),
        ("id,x\nAna Sá,1\nEva Gil,2\nRui Paz,\n", ["Ana Sá", "Eva Gil", "Rui Paz"]),
        ("id,x\nAna Sá,1\nEva Gil,2\n\nRui Paz,\n", ["Ana Sá", "Eva Gil", "Rui Paz"]),
        ("Date:,2026-01-01\nRate:,100\nid,x\nA,1\nB,2\nC,3\n", ["A", "B", "C"]),
        ("id,part,x\nA,run,1\nA,total,2\nB,run,1\nB,total,3\n", ["A", "A", "B", "B"]),
        ("id,x\n#1,1\n#2,2\n", ["#1", "#2"]),
        ('id,x\n5" disc,1\n"a ""b""",2\n', ['5" disc', 'a "b"']),
    ],
)
def test_rows_that_only_look_odd_are_data(desk, text, first_column):
    assert desk.names(desk.read(text), "id") == first_column


@pytest.mark.parametrize("last", ["Max,3", "Total Recall,3", ",6"])
def test_a_last_row_that_may_be_data_or_a_summary_is_asked_about(desk, last):
    text = f"id,x\nAna,1\nEva,2\nRui,3\n{last}\n"
    question = desk.refusal(text)
    assert answers(question) == ("drop", "keep")
    assert [desk.read(text, recipe=Recipe().answered(question, a)).info.rows for a in answers(question)] == [3, 4]


def test_a_file_without_a_header_is_asked_about(desk):
    text = "A,0.5\nB,0.7\nC,0.9\n"
    question = desk.refusal(text)
    assert answers(question) == ("1", "0")
    assert desk.values(desk.read(text, recipe=Recipe().answered(question, "0")), "column_2") == [0.5, 0.7, 0.9]


def test_the_line_that_names_the_separator_is_no_row_of_a_file_without_a_header(desk):
    dataset = desk.read("sep=;\nAna;1\nBo;2\n", header_row=0)
    assert (desk.names(dataset, "column_1"), locate(dataset, 0)[1]) == (["Ana", "Bo"], 2)


def test_details_above_a_table_of_words_are_asked_about(desk):
    assert answers(desk.refusal("Exported by,Ana\nmodel,prompt,verdict\na,p1,good\nb,p1,bad\n")) == ("1", "2")


def test_group_names_complete_repeated_column_names(desk):
    dataset = desk.read("id,Camera,,Plate,\n,h,t,h,t\nA,1,2,3,4\nB,5,6,7,8\nC,1,1,1,1\n")
    assert [column.name for column in dataset.info.columns] == ["id", "Camera h", "Camera t", "Plate h", "Plate t"]


def test_namesakes_are_never_picked_for_each_other(desk):
    dataset = desk.read(",x,x\n0,1,2\n1,3,4\n")
    assert [column.name for column in dataset.info.columns] == ["column_1", "x (1)", "x (2)"]
    assert desk.problem(desk.values, dataset, "x").code == "column_not_in_file"


@pytest.mark.parametrize("count", [5, 400])
@pytest.mark.parametrize(
    ("line", "code"),
    [("a,b,1,0,435", "long_row"), ('a,b,1,"0.5', "open_quote"), ('"a,b,1,0.5', "open_quote"), ("a,b,1", "short_rows")],
)
def test_a_broken_line_is_named(desk, count, line, code):
    problem = desk.refusal("\n".join([HEADER, *rows(count), line, *rows(3)]))
    assert problem.code == code
    assert str(count + 2) in (problem.details.get("line"), *problem.details.get("lines", ()))


def test_ditto_marks_do_not_swallow_rows(desk):
    assert desk.refusal('id,club,x\na,A,1\nb,",2\nc,",3\nd,B,4\n').code == "open_quote"


def test_unquoted_decimal_commas_on_every_line_are_refused(desk):
    assert desk.refusal("id,x\na,0,435\nb,0,5\nc,1,25\n").code == "long_row"


def test_short_lines_can_be_padded(desk):
    dataset = desk.read("id,x,note\na,1,hi\nb,2\nc,3,ho\n", short_rows="pad")
    assert desk.values(dataset, "x") == [1, 2, 3]
    assert desk.notices(dataset)["rows_padded"]["lines"] == ("3",)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("", "data_file_empty"),
        ("\n \n,,\n", "data_file_empty"),
        ("id,x\n", "header_only"),
        ("id,x\n,\n", "header_only"),
        (bytes(range(256)) * 8, "not_text"),
    ],
)
def test_a_file_with_no_table(desk, content, code):
    assert desk.refusal(content).code == code


def test_a_file_that_is_not_there(desk):
    assert desk.refusal(desk.folder / "gone.csv").code == "data_file_missing"


def test_progress_rises_and_can_cancel(desk):
    path = desk.write("\n".join([HEADER, *rows(400)]))
    shares = []
    read_dataset([path], Recipe(), shares.append)
    assert shares == sorted(shares)
    assert len(shares) > 10

    def cancel(share):
        if share > 0.6:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_dataset([path], Recipe(), cancel)


@pytest.mark.parametrize("rows", [5, 500])
def test_a_file_cut_short_inside_its_last_quote_is_refused(desk, rows):
    text = "id,x\n" + "".join(f'"A{n}","12.5"\n' for n in range(rows))
    assert desk.read(text[:-1]).info.rows == rows
    problem = desk.refusal(text[:-5])
    assert (problem.code, problem.details["line"]) == ("open_quote", str(rows + 1))
