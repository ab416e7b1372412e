import pytest

from desktop_app.importing import Recipe, read_dataset, typed_frame
from desktop_app.presentation.problems import describe
from stats_engine.problems import InputError


class Desk:
    """Writes files to a folder and reads them back. Every problem and notice that turns up must have a sentence."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, content, name="data.csv"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, *files, **keys):
        paths = [self.write(file) if isinstance(file, str | bytes) else file for file in files]
        dataset = read_dataset(paths, keys.get("recipe") or Recipe.from_dict(keys))
        assert all(map(describe, dataset.info.notices))
        return dataset

    def values(self, dataset, column, use="number"):
        series = typed_frame(dataset, {column: use})[column]
        return [None if missing else value for value, missing in zip(series, series.isna(), strict=True)]

    def names(self, dataset, column):
        return self.values(dataset, column, "identifier")

    def problem(self, call, *arguments, **keys):
        with pytest.raises(InputError) as caught:
            call(*arguments, **keys)
        assert describe(caught.value.problems[0])
        return caught.value.problems[0]

    def refusal(self, *files, **keys):
        return self.problem(self.read, *files, **keys)

    def notices(self, dataset):
        return {notice.code: notice.details for notice in dataset.info.notices}


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
