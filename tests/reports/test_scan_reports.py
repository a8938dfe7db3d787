import io
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import paraph
from paraph import reports


def test_the_page_is_self_contained_and_names_stay_text(examples, tmp_path):
    folder = shutil.copytree(examples / "references", tmp_path / "references")
    shutil.copy(folder / "1.png", folder / "<script>$x^$.png")
    verdict = paraph.verify(examples / "genuine.png", folder)
    verdict.save_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;$x^$.png is a copy of 1.png" in page
    assert re.findall(r'(?:src|href)="([a-z]*)', page) == ["data"]
    assert verdict._repr_html_() in page
    assert Image.open(io.BytesIO(reports.png(verdict))).width > 1000


def test_strokes_are_coloured_by_how_they_match(examples):
    def blueness(name):
        ink = reports.coloured_ink(paraph.verify(examples / name, examples / "references")).astype(int)
        return np.sum(ink[..., 2] - ink[..., 0])

    assert blueness("genuine.png") > 0 > blueness("forged.png")


def test_an_unknown_kind_of_report_is_refused(examples, tmp_path):
    with pytest.raises(paraph.ParaphError, match=r"\.html or a \.png"):
        paraph.verify(examples / "genuine.png", examples / "references").save_report(tmp_path / "report.doc")


def inked_columns_of_reasons(examples, tmp_path, message):
    verdict = paraph.verify(examples / "genuine.png", examples / "references")
    told = replace(verdict, reasons=(paraph.Reason("note", message),)).with_evidence(verdict.evidence)
    told.save_report(tmp_path / "report.png")
    return np.array(Image.open(tmp_path / "report.png").convert("L"))[80:105].min(axis=0) < 128


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["署名" * 90, "हस्ताक्षर", "امضای علی", "W" * 150, "caf\udce9"], ids=range(5))
def test_a_name_in_any_script_follows_its_bullet_and_stays_in_the_picture(examples, tmp_path, caplog, name):
    plain, named = (inked_columns_of_reasons(examples, tmp_path, f"{each}.png is a copy.") for each in ("a", name))
    assert plain[:24].any()
    assert np.array_equal(named[:24], plain[:24])
    assert not named[-5:].any()
    assert not caplog.records
