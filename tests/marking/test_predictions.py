"""A table of predictions gives the same values however it was saved, or says what is wrong."""

import io

import numpy as np
import pandas as pd
import pytest

from autograder.errors import InputError
from autograder.marking.data_files import DataFile
from autograder.marking.predictions import matched, read_labels

FRAME = pd.DataFrame({"id": [7, 3, 12], "price": [1.234, 0.5, -2e-7]})


def written(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def read(tmp_path, content, labels="id,price\n7,0.5\n3,1\n12,2\n"):
    (tmp_path / "labels.csv").write_text(labels)
    content = content if isinstance(content, bytes) else content.encode()
    return matched(DataFile("p.csv", content), read_labels(tmp_path / "labels.csv")).tolist()


SAVED = {
    "pandas": FRAME.to_csv(index=False),
    "with row numbers": FRAME.to_csv(),
    "shuffled": FRAME[::-1][["price", "id"]].to_csv(index=False),
    "ids as floats": FRAME.astype(float).to_csv(index=False),
    "an unnamed index": pd.Series(FRAME.price.to_numpy(), [7, 3, 12]).to_csv(),
    "no header": FRAME.to_csv(index=False, header=False),
    "other headings": FRAME.to_csv(index=False, header=["HouseId", "Prediction"]),
    "savetxt": written(lambda f: np.savetxt(f, FRAME, delimiter=",", header="id,price")),
    "savetxt, bare": written(lambda f: np.savetxt(f, FRAME, delimiter=",")),
    "German Excel": FRAME.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"),
    "Unicode text": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "a title": "\ufeffMy predictions\n\nID, Price\n007, 1.234\n\n3, .5\n12, -2E-07\n,\n",
    "a column of arrays": "id,price\n7,[1.234]\n3,[0.5]\n12,[-2.e-07]\n",
    "a workbook": written(lambda f: FRAME.to_excel(f, index=False)),
}
REFUSED = {
    "id,price\n7,1\n3,1\n": "lacks 1 of the 3 rows, such as id 12",
    "id,price\n7,1\n3,1\n12,1\n3,0\n": "'3' is on row 3 too",
    "id,price\n7,1\n3,1\n12,1\n13,0\n": "'13' is not the id",
    "id,price\n7,1\n3,nan\n12,1\n": "row 3, column 'price': 'nan' is not a number",
    "id,price\n7,1\n3,\n12,1\n": "this is empty",
    "id;price\n7;1,234\n3;1\n12;1\n": "could be 1234 or 1.234",
    ",price\n0,1\n1,1\n2,1\n": "needs these columns",
    "price\n1\n1\n1\n": "needs these columns",
    "id,a,b\n7,1,1\n3,1,1\n12,1,1\n": "needs these columns",
    "": "is empty",
}


@pytest.mark.parametrize("how", SAVED)
def test_as_people_save_it(tmp_path, how):
    assert read(tmp_path, SAVED[how]) == pytest.approx(FRAME.price.tolist())


@pytest.mark.parametrize("content", REFUSED)
def test_what_cannot_be_told_is_said(tmp_path, content):
    with pytest.raises(InputError, match=REFUSED[content]):
        read(tmp_path, content)


def test_thousands_that_can_be_told(tmp_path):
    content = "id;price\n7;2,300.75\n3;1.002.300,5\n12;2 300,75\n"
    assert read(tmp_path, content) == [2300.75, 1002300.5, 2300.75]


def test_labels_in_another_spelling(tmp_path):
    assert read(tmp_path, "id,y\na,SPAM\nB,ham\n", "id,y\na,spam\nb,spam\n") == ["spam", "ham"]
    assert read(tmp_path, "id,y\n1,True\n2,0.0\n", "id,y\n1,0\n2,1\n") == [1, 0]
