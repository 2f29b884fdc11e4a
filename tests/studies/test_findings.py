import pytest

from shortexp.studies import Findings
from shortexp.studies.store import StaleResultError


@pytest.fixture
def findings(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("SHORTEXP_PUBLISH", "1")
        Findings("c", ["text"], folder=tmp_path).claim(
            "It helps", True, "{f:.2f}", f=0.5
        )
    return lambda corpus: Findings("c", corpus, folder=tmp_path)


def test_the_books_corpus_is_held_to_its_record(findings):
    findings(["text"]).claim("It helps", True, "{f:.2f}", f=0.505)
    for holds, f in (False, 0.5), (True, 0.52):
        with pytest.raises(StaleResultError, match="It helps"):
            findings(["text"]).claim("It helps", holds, "{f:.2f}", f=f)
    with pytest.raises(StaleResultError, match="both rise"):
        findings(["text"]).check("both rise", [True, False])


def test_another_corpus_gets_its_own_verdicts(findings):
    own = findings(["other"])
    own.check("both rise", False)
    for says, holds in (
        ("It helps", False),
        ("b", [True, False]),
        ("c", None),
        ("d", [1]),
    ):
        own.claim(says, holds, "{f:.1f}", f=0.1)
    verdicts = ["not reproduced", "partly", "not testable here", "reproduced"]
    assert own.table()["verdict"].tolist() == verdicts


def test_strict_refuses_another_corpus(findings, monkeypatch):
    monkeypatch.setenv("SHORTEXP_STRICT", "1")
    with pytest.raises(StaleResultError, match="another corpus"):
        findings(["other"])
