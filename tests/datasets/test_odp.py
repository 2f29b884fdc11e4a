import shutil

import pandas as pd
import pytest

from shortexp.datasets import draw_dmoz_topics, load_odp

FILES = {
    "topics.txt": "ID\tdescription\n1\tCafés\n",
    "subTopics.txt": "ID\tdescription\n1.1\tTea\n1.10\tCoffee\n",
    "docs.txt": "ID\turl\ttitle\tsnippet\n"
    '1.1\tu\t"Green\ttea &amp;amp; cake\n1.10\tu\tNA\t\n'
    "1.2\tu\tBoth\tkinds\n1.3\tu\tNo\tlabel\n",
    "STRel.txt": "subTopicID\tdocID\n1.1\t1.1\n1.10\t1.10\n1.1\t1.2\n1.10\t1.2\n",
}


def write(folder, files=FILES, encode=str.encode):
    for name, text in files.items():
        if text is not None:
            (folder / name).write_bytes(encode(text))
    return folder


def test_reads_a_folder(tmp_path):
    table = load_odp(write(tmp_path))
    assert table.index.tolist() == ["1.1", "1.10", "1.2", "1.3"]
    assert table["text"].tolist() == [
        '"Green tea & cake',
        "NA",
        "Both kinds",
        "No label",
    ]
    assert table["label"].fillna("").tolist() == ["1.1", "1.10", "", ""]
    assert table["n_subtopics"].tolist() == [1, 1, 2, 0]
    assert set(table["topic"]) == {"1 Cafés"}


@pytest.mark.parametrize(
    "encode",
    [
        lambda t: t.encode("utf-16"),
        lambda t: t.encode("utf-8-sig"),
        lambda t: t.replace("\n", "\r\n\t\r\n").encode("cp1252"),
        lambda t: (
            "My export\n\n" + t.replace("ID", "id").replace("\n", "\t\n")
        ).encode(),
    ],
)
def test_reads_files_as_they_are_saved(encode, tmp_path):
    clean = load_odp(write(tmp_path))
    pd.testing.assert_frame_equal(load_odp(write(tmp_path, encode=encode)), clean)


@pytest.mark.parametrize(
    ("name", "extra", "cause"),
    [
        ("STRel.txt", "1.7\t1.1\n", "line 6: unknown subtopic ID '1.7'"),
        ("STRel.txt", "1.1\t1.9\n", "line 6: unknown document ID '1.9'"),
        ("docs.txt", "2.1\tu\tt\ts\n", "line 6: unknown topic ID '2'"),
        ("docs.txt", "1.1\tu\tt\ts\n", "line 6: the ID '1.1' is repeated"),
        ("docs.txt", "1.4\tu\n", "line 6: the row is too short"),
        ("topics.txt", "2\ta\tb\n", "line 3: the row is too long"),
    ],
)
def test_a_bad_row_is_named(name, extra, cause, tmp_path):
    with pytest.raises(ValueError, match=f"{name}, {cause}"):
        load_odp(write(tmp_path, FILES | {name: FILES[name] + extra}))


def test_a_missing_file_or_header_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="docs.txt or results.txt"):
        load_odp(write(tmp_path, FILES | {"docs.txt": None}))
    with pytest.raises(ValueError, match="docs.txt has no tab-separated header"):
        load_odp(write(tmp_path, FILES | {"docs.txt": "ID,url,title,snippet\n"}))


def test_odp239_with_its_real_labels(need_data, tmp_path, monkeypatch):
    real, folder = need_data("odp239/STRel.txt").parent, tmp_path / "odp239"
    folder.mkdir()
    for name in "topics.txt", "subTopics.txt", "STRel.txt":
        shutil.copyfile(real / name, folder / name)
    ids = pd.read_csv(real / "STRel.txt", sep="\t", dtype=str)["docID"].unique()
    rows = "".join(f"{i}\tu\ttitle\tsnippet\n" for i in ids)
    (folder / "results.txt").write_text("ID\turl\ttitle\tsnippet\n" + rows)
    monkeypatch.setenv("SHORTEXP_DATA", str(tmp_path))
    topics = load_odp("ODP-239").groupby("topic")["label"]
    assert topics.ngroups == 239
    assert topics.nunique().agg(["min", "max"]).tolist() == [6, 10]
    assert topics.count().agg(["min", "max"]).tolist() == [98, 131]


@pytest.mark.parametrize(("name", "n"), [("AMBIENT", 44), ("ODP-TR30", 30)])
def test_public_collections(name, n, need_data):
    need_data(f"{name.lower()}/results.txt")
    assert load_odp(name)["topic"].nunique() == n


def test_drawn_topics_have_odp239s_sizes(need_data):
    need_data("dmoz/Dmoz-Sports.csv")
    links = pd.read_csv(need_data("odp239/STRel.txt"), sep="\t", dtype=str)
    real = links.groupby(links["docID"].str.split(".").str[0])["subTopicID"]
    drawn = draw_dmoz_topics(6, seed=1)
    shapes = [
        {tuple(s.value_counts()) for _, s in g}
        for g in (drawn.groupby("topic")["label"], real)
    ]
    assert drawn["topic"].nunique() == 6 and shapes[0] <= shapes[1]
    pd.testing.assert_frame_equal(drawn, draw_dmoz_topics(6, seed=1))
