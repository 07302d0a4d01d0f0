"""Declares the `compare` target."""

from lapex.pipeline.call import Call
from lapex.pipeline.study import Study
from lapex.pipeline.targets import Key, UserTarget
from lapex.pipeline.user_study import UserStudy
from lapex.studies.own_table.settings import CompareSettings

KEYS = {
    "The problem": [
        Key("data", "my.csv", "Text, a workbook, Parquet, Feather, JSON Lines, Stata or ARFF"),
        Key("target", "a,b", "One column or several"),
        Key("task", "classification", "For numeric class codes. Words are classes anyway"),
        Key("log", "a,b", "Model these columns' logarithms. Results keep the columns' units"),
        Key("as_is", "a,b", "Columns whose awkward values get no remedy, or all"),
        Key("drop", "a,b", "Columns to leave out"),
        Key(
            "keep", "a,b", "Columns to use although they look useless, or like a copy of the target"
        ),
        Key("text", "a,b", "Columns to read as text"),
    ],
    "The splits, which follow any groups or times that lapex finds": [
        Key(
            "groups", "patient", "Test on groups that weren't trained on. groups=none declines that"
        ),
        Key(
            "time",
            "date",
            "Train on the past. time=row takes the file's order, and time=none declines",
        ),
        Key("test", "other.csv", "Test on another file"),
        Key("test_sheet", "2024", "The sheet of that file"),
        Key("splits", "20", "Their number, in place of 10"),
        Key("seeds", "0,1,2", "Only these of the splits"),
    ],
    "The methods": [
        Key("methods", "ensemble,map", "Any of lapex.methods()"),
        Key("plugins", "mine.py", "Your own methods"),
        Key("baselines", "linear", "Some of constant, linear, gaussian_process, boosting, or none"),
    ],
    "The output": [
        Key("predict", "new.csv", "Rows to predict for"),
        Key("predict_sheet", "2025", "The sheet of that file"),
        Key("name", "my", "The folder in results/, figures/ and report/"),
    ],
    "Reading the file": [
        Key("sheet", "Data", "The sheet of a workbook"),
        Key("header", "3", "The row that has the columns' names, or 0 if none has"),
        Key("footer", "2", "The number of rows to skip at the end"),
        Key("encoding", "cp1252", "The encoding of a text file"),
        Key("decimal", "comma", "The decimal mark: point or comma"),
        Key("date_order", "dmy", "For dates such as 01/02/03: ymd, dmy or mdy"),
        Key("first_year", "1930", "Two-digit years are in the hundred years from this one"),
        Key("short_times", "minutes", "What 59:10 starts with, beside 1:02:30: hours or minutes"),
    ],
}


def prepare(call: Call) -> UserStudy:
    from lapex.studies.own_table.comparison import Comparison  # pandas is slow to import

    return Comparison(call)


TARGET = UserTarget(
    name="compare",
    question="Which method suits a table?",
    summary="Compares networks and simple baselines on a table, and says which to use.",
    examples=[
        "data=my.csv target=price",
        "data=my.xlsx target=a,b predict=new.csv methods=ensemble,dropout",
    ],
    keys_by_heading=KEYS,
    usage="compare needs a table and a column: compare --config data=my.csv target=price",
    prepare=prepare,
)
STUDY = Study("own_table", position=5, config={"compare": CompareSettings}, user_target=TARGET)
