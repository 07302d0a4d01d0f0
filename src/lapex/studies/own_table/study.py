"""Declares the `compare` target."""

from lapex.pipeline.call import Call, UserTarget
from lapex.pipeline.study import Study
from lapex.pipeline.user_study import UserStudy
from lapex.studies.own_table.settings import CompareSettings
from lapex.user_data.options import TableOptions
from lapex.user_data.roles import Roles

OTHER_KEYS = ("predict", "predict_sheet", "splits", "baselines")


def prepare(call: Call) -> UserStudy:
    from lapex.studies.own_table.comparison import Comparison  # pandas is slow to import

    return Comparison(call)


TARGET = UserTarget(
    name="compare",
    keys=(*TableOptions.model_fields, *Roles.model_fields, *OTHER_KEYS),
    usage="compare needs a table and a column: compare --config data=my.csv target=price",
    prepare=prepare,
)
STUDY = Study("own_table", position=5, config={"compare": CompareSettings}, user_target=TARGET)
